"""What each column holds, and which customers stand out."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats

from clv_assets.core.sql import Query, Table, quoted
from clv_assets.insights.columns import (
    ATTRIBUTE,
    OTHER,
    common_levels,
    described,
    figure,
    kind,
    label,
    level_name,
    numbers,
    signed_log,
    usable,
)

BINS = 12
RULES = ("iqr", "percentile", "z_score")
JOINT_MEASURES = ("idle_days", "age_days", "purchases", "order_value", "tenure_months", "monthly_revenue")


def profile(sample: pd.DataFrame, everyone: Table) -> pd.DataFrame:
    """One row a column. Its range and mean are everyone's, since a sample would miss the largest customers."""
    table = pd.DataFrame({name: _profile(name, sample[name]) for name in described(sample)}).T.infer_objects()
    if len(everyone) > len(sample):
        names = table.index[table["kind"] == "number"]
        for statistic, function in {"minimum": "min", "maximum": "max", "mean": "avg"}.items():
            terms = ", ".join(f"{function}({it}::DOUBLE) FILTER (isfinite({it})) AS {it}" for it in map(quoted, names))
            table[statistic] = pd.Series(Query(f"SELECT {terms} FROM everyone", everyone=everyone).row())
    return table.reset_index(drop=True)


def _profile(name: str, values: pd.Series) -> dict[str, Any]:
    column_kind = kind(values)
    row = {
        "column_name": label(name),
        "is_attribute": name.startswith(ATTRIBUTE),
        "kind": column_kind,
        "customers": len(values),
        "distinct_values": values.nunique(),
        "missing_share": values.isna().mean(),
    }
    # The commonest value of free text would be somebody's name or note.
    if column_kind not in ("empty", "text"):
        (mode,) = common_levels(values, 1)
        row["mode"] = figure(mode) if column_kind == "number" else level_name(mode).removesuffix(" 00:00:00")
    if column_kind == "date":
        row |= {"first_day": values.min().date(), "last_day": values.max().date()}
    if column_kind == "number":
        known = numbers(values).dropna()
        row |= {"minimum": known.min(), "maximum": known.max(), "mean": known.mean(), "median": known.median()}
        row |= {"std_dev": known.std(), "iqr": stats.iqr(known), "skew": known.skew(), "kurtosis": known.kurt()}
        row |= {f"outliers_{rule}": (~known.between(*fence)).sum() for rule, fence in fences(known).items()}
    return row


def fences(values: pd.Series) -> dict[str, tuple[float, float]]:
    """Outside these a value is an outlier: 1.5 IQR beyond a quartile, the outer percentiles, 3 deviations."""
    lowest, low, high, highest = values.quantile([0.01, 0.25, 0.75, 0.99])
    reach, spread = 1.5 * (high - low), 3 * values.std()
    limits = [(low - reach, high + reach), (lowest, highest), (values.mean() - spread, values.mean() + spread)]
    return dict(zip(RULES, limits, strict=True))


def distributions(customers: pd.DataFrame) -> pd.DataFrame:
    """Customers in each bin of each number, and at each common level of each category."""
    rows = [
        (label(name), position, bin_name, count)
        for name in usable(customers)
        for position, (bin_name, count) in enumerate(_bins(customers[name]).items())
    ]
    return pd.DataFrame(rows, columns=["column_name", "position", "bin", "customers"])


def _bins(values: pd.Series) -> pd.Series:
    if kind(values) == "category":
        counts = values.value_counts()[common_levels(values)].rename(str)
        rest = values.count() - counts.sum()
        return pd.concat([counts, pd.Series({OTHER: rest})]) if rest else counts
    known = numbers(values).dropna()
    if known.nunique() <= BINS:
        return known.value_counts().sort_index().rename(figure)
    # The last bin is open, or one large customer would squeeze all others into the first.
    low, high = known.min(), known.quantile(0.97)
    rough = ((high if high > low else known.max()) - low) / BINS
    step = next(it for it in 10.0 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if it >= rough)
    step = max(step, 1) if (known % 1 == 0).all() else step
    first, last = np.floor(low / step), np.floor(max(high, low + step) / step)
    counts = np.bincount((np.floor(known / step).clip(upper=last) - first).astype(int))
    names = [f"{(first + position) * step:,.10g}" for position in range(len(counts))]
    return pd.Series(counts, [*names[:-1], f"{names[-1]}+"])


@dataclass(frozen=True)
class Outliers:
    """Flags customers, and never drops them: the best customers are outliers."""

    limits: dict[str, dict[str, tuple[float, float]]]
    centre: pd.Series
    precision: np.ndarray

    @classmethod
    def learn(cls, sample: pd.DataFrame) -> Self:
        names = usable(sample, ("number",))
        logs = signed_log(sample[[name for name in names if name in JOINT_MEASURES]].astype(float))
        precision = np.linalg.pinv(logs.cov().fillna(0).to_numpy(), hermitian=True)
        return cls({name: fences(numbers(sample[name])) for name in names}, logs.mean(), precision)

    def flagged(self, everyone: Table) -> Table:
        columns = ", ".join(map(quoted, ["customer_id", *self.limits]))
        return Query(f"SELECT {columns} FROM everyone", everyone=everyone).map(self.flag)

    def flag(self, customers: pd.DataFrame) -> pd.DataFrame:
        """The customers whom any rule flags, with the number of columns in which it does."""
        flags = pd.DataFrame({f"columns_{rule}": 0 for rule in RULES}, index=customers.index)
        for name, limits in self.limits.items():
            values = numbers(customers[name])
            for rule, (low, high) in limits.items():
                flags[f"columns_{rule}"] += (values < low) | (values > high)
        away = (signed_log(customers[self.centre.index].astype(float)) - self.centre).fillna(0).to_numpy()
        squared = ((away @ self.precision) * away).sum(axis=1).clip(min=0)
        flags["multivariate"] = squared > stats.chi2.ppf(0.999, max(len(self.centre), 1))
        flagged = flags.any(axis=1)
        return flags.assign(
            customer_id=customers["customer_id"].astype("string"), mahalanobis_distance=np.sqrt(squared)
        )[flagged]
