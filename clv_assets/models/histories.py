"""Customers' purchase histories as arrays, with identical customers merged into weighted rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from clv_assets.models.inputs import counts, numbers, refuse

# A parameter is one number, or one for each row where covariates move it.
Parameter = float | np.ndarray


def distinct_rows(*columns: Parameter) -> tuple[np.ndarray, np.ndarray]:
    """One position for each distinct row, in sorted order, and each row's place among those. Scalars are skipped."""
    arrays = [column for column in columns if isinstance(column, np.ndarray)]
    size = len(arrays[0])
    key, span = np.zeros(size, dtype=np.int64), 1
    for column in arrays:
        whole = column.min(initial=0) >= 0 and column.max(initial=0) < 2**20
        codes = column.astype(np.int64) if whole else key
        if not (whole and (codes == column).all()):
            codes = np.unique(column, return_inverse=True)[1]
        levels = int(codes.max(initial=0)) + 1
        if span * levels >= 2**62:
            key, span = np.unique(key, return_inverse=True)[1], size
        key, span = key * levels + codes, span * levels
    if span <= 4 * size:  # a look-up table is several times quicker than a sort
        place = (np.cumsum(np.bincount(key, minlength=span) > 0) - 1)[key]
    elif ((steps := np.diff(key, prepend=key[:1])) >= 0).all():
        place = np.cumsum(steps > 0)
    else:
        place = np.unique(key, return_inverse=True)[1]
    positions = np.empty(place.max(initial=-1) + 1, dtype=np.int64)
    positions[place] = np.arange(size)
    return positions, place


def at(parameter: Parameter, rows: np.ndarray | slice) -> Parameter:
    return parameter[rows] if isinstance(parameter, np.ndarray) else parameter


def thinned(weight: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """An evenly spaced sample of sorted, weighted rows: the rows drawn, and the weights that keep the total."""
    total = np.cumsum(weight)
    rows, draws = np.unique(np.searchsorted(total, (np.arange(size) + 0.5) * total[-1] / size), return_counts=True)
    return rows, draws * total[-1] / size


@dataclass(frozen=True)
class Histories:
    frequency: np.ndarray
    recency: np.ndarray
    age: np.ndarray
    covariates: np.ndarray  # (rows, covariates)
    weight: np.ndarray

    @classmethod
    def read(cls, rfm: pd.DataFrame, covariates: Sequence[str], unit: str) -> tuple["Histories", np.ndarray]:
        """The distinct histories in a checked table, sorted, and each customer's row among them."""
        recency_name, age_name = f"recency_{unit}", f"age_{unit}"
        frequency, recency, age = counts(rfm, "frequency"), numbers(rfm, recency_name), numbers(rfm, age_name)
        refuse(rfm, (recency < 0) | (recency > age), "recency must lie between 0 and age", recency_name, age_name)
        rule = "recency runs from the first purchase to the last, so it is 0 without a repeat purchase"
        refuse(rfm, (frequency == 0) & (recency > 0), rule, "frequency", recency_name)
        columns = [numbers(rfm, name) for name in covariates]
        rows, place = distinct_rows(frequency, age, recency, *columns)
        values = np.array([column[rows] for column in columns]).reshape(len(columns), len(rows)).T
        return cls(frequency[rows], recency[rows], age[rows], values, np.bincount(place).astype(float)), place

    @classmethod
    def new(cls, covariates: np.ndarray) -> "Histories":
        """Customers on the day of their first purchase."""
        zeros = np.zeros(len(covariates))
        return cls(zeros, zeros, zeros, covariates, zeros + 1)

    def __len__(self) -> int:
        return len(self.frequency)

    def take(self, rows: np.ndarray | slice, weight: np.ndarray) -> "Histories":
        return Histories(self.frequency[rows], self.recency[rows], self.age[rows], self.covariates[rows], weight)

    @cached_property
    def _frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        rows, place = distinct_rows(self.frequency)
        return self.frequency[rows], place

    def rising(
        self, function: Callable[..., np.ndarray], base: Parameter, times: float = 1, plus: float = 0
    ) -> np.ndarray:
        """function(base + times * frequency + plus) - function(base), once for each distinct frequency if it can be."""
        if isinstance(base, np.ndarray):
            return function(base + (times * self.frequency + plus)) - function(base)
        levels, place = self._frequencies
        return (function(base + (times * levels + plus)) - function(base))[place]
