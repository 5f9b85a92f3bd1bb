"""Attributes of any type as columns of numbers."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from clv_assets.models.collinearity import independent_columns
from clv_assets.models.errors import ModelWarning

BLANK, OTHER = "(blank)", "(other)"
MOST_LEVELS, FEWEST_IN_A_LEVEL = 12, 5


@dataclass(frozen=True)
class Encoding:
    """Each term is a number, whether a number is blank, or whether a category has a level other than its commonest."""

    numbers: dict[str, list[float]]  # lowest, median, highest
    levels: dict[str, list[str]]  # the commonest first
    terms: list[list[Any]]  # attribute, level or None, mean
    notes: list[str]

    @classmethod
    def learn(cls, table: pd.DataFrame, attributes: Sequence[str], least_own_variance: float = 1e-9) -> Self:
        """Terms are dropped unless the earlier ones leave this share of their variance unexplained."""
        numbers, levels, terms = {}, {}, list[list[Any]]()
        for name in attributes:
            if is_number(column := table[name]):
                values = _floats(column)
                known = values[~np.isnan(values)] if column.notna().any() else np.zeros(1)
                # One wild value would otherwise set a coefficient, or give its subscriber any risk at all.
                low, middle, high = np.quantile(known, [0.002, 0.5, 0.998], method="nearest").tolist()
                numbers[name] = [low, middle, high]
                terms += [[name, None, 0.0], *[[name, BLANK, 0.0]] * bool(np.isnan(values).sum() >= FEWEST_IN_A_LEVEL)]
            else:
                levels[name] = common_levels(column)
                terms += [[name, level, 0.0] for level in levels[name][1:]]
        matrix = cls(numbers, levels, terms, []).matrix(table)
        means = matrix.mean(axis=0)
        kept = independent_columns(matrix - means, least_own_variance)
        used = [[name, level, float(mean)] for (name, level, _), mean in zip(terms, means, strict=True)]
        used = [term for term, keep in zip(used, kept, strict=True) if keep]
        varied = {name for (name, *_), spread in zip(terms, np.ptp(matrix, axis=0), strict=True) if spread}
        constant = [name for name in attributes if name not in varied]
        repeats = [label(*term[:2]) for term, keep in zip(terms, kept, strict=True) if not keep and term[0] in varied]
        dropped = {"constant, or nearly so": constant, "duplicates or combinations of other attributes": repeats}
        notes = [f"Dropped as {why}: {', '.join(names)}." for why, names in dropped.items() if names]
        return cls(numbers, levels, used, notes)

    @property
    def names(self) -> list[str]:
        return [label(name, level) for name, level, _ in self.terms]

    def matrix(self, table: pd.DataFrame) -> np.ndarray:
        """A level that the fit never saw counts as the average of those that it did."""
        matrix = np.empty((len(table), len(self.terms)), order="F")
        codes = {name: level_codes(table[name], levels) for name, levels in self.levels.items()}
        for position, (name, level, mean) in enumerate(self.terms):
            if name in codes:
                matrix[:, position] = np.where(codes[name] < 0, mean, codes[name] == self.levels[name].index(level))
            else:
                values, (low, middle, high) = _floats(table[name]), self.numbers[name]
                matrix[:, position] = np.isnan(values) if level else np.nan_to_num(values, nan=middle).clip(low, high)
        return matrix

    def warn_of_unseen_levels(self, table: pd.DataFrame) -> None:
        if names := [name for name, levels in self.levels.items() if (level_codes(table[name], levels) < 0).any()]:
            text = f"Levels of {', '.join(names)} that the fit saw never or hardly ever count as the average."
            warnings.warn(text, ModelWarning, stacklevel=3)


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def common_levels(column: pd.Series) -> list[str]:
    """The commonest values, with the rest as one more if they are enough."""
    codes, labels = _labels(column)
    counts = pd.Series(np.bincount(codes, minlength=len(labels))).groupby(labels).sum()
    counts = counts.sort_values(ascending=False, kind="stable").drop(OTHER, errors="ignore")
    common = counts[counts >= FEWEST_IN_A_LEVEL].head(MOST_LEVELS)
    return [*common.index, *[OTHER] * bool(len(column) - common.sum() >= FEWEST_IN_A_LEVEL)]


def level_codes(column: pd.Series, levels: list[str]) -> np.ndarray:
    """Each row's position in `levels`, or -1."""
    codes, labels = _labels(column)
    positions = pd.Index(levels, dtype=object).get_indexer(labels)
    return np.where(positions < 0, levels.index(OTHER) if OTHER in levels else -1, positions)[codes]


def _labels(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    codes, values = pd.factorize(column)
    texts = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    return np.where(codes < 0, len(values), codes), np.array([*texts, BLANK], dtype=object)


def label(name: str, level: str | None) -> str:
    return name if level is None else f"{name} = {level}"


def _floats(column: pd.Series) -> np.ndarray:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)
