"""The columns of the customer table: what each is called, what kind it is, and how it becomes numbers."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

# Users' own names carry a prefix, so that an attribute called "clv" cannot pass for ours.
ATTRIBUTE, EVENT = "attribute:", "event:"
MEASURES = {
    "idle_days": "Days since last purchase",
    "age_days": "Days since first purchase",
    "purchases": "Purchases",
    "purchases_3m": "Purchases, last 3 months",
    "active_months_12m": "Active months, last 12",
    "refunds_12m": "Refunds, last 12 months",
    "order_value": "Mean purchase value",
    "revenue_12m": "Revenue, last 12 months",
    "net_revenue": "Revenue to date",
    "tenure_months": "Tenure in months",
    "monthly_revenue": "Monthly revenue",
    "p_alive": "P(alive)",
    "p_churn_12m": "Chance of leaving in 12 months",
    "clv": "CLV",
}
MONEY = ("order_value", "revenue_12m", "net_revenue", "monthly_revenue", "clv")
MOST_LEVELS = 12
SMALLEST_GROUP = 10
OTHER, MISSING = "(other)", "(missing)"


def label(name: str) -> str:
    if name.startswith(EVENT):
        return f"{name.removeprefix(EVENT)}, last 3 months"
    if name.startswith(ATTRIBUTE):
        own = name.removeprefix(ATTRIBUTE)
        return f"{own} (attribute)" if own in MEASURES.values() else own
    return MEASURES[name]


def described(customers: pd.DataFrame) -> list[str]:
    """The measures and attributes, without the key and the outcomes."""
    return [name for name in customers if name in MEASURES or name.startswith((ATTRIBUTE, EVENT))]


def kind(values: pd.Series) -> str:
    """`number`, `category` or `date`; or `empty`, `constant` or `text`, which no analysis can use."""
    distinct = values.nunique()
    if distinct < 2:
        return "constant" if distinct else "empty"
    if types.is_datetime64_any_dtype(values):
        return "date"
    if types.is_numeric_dtype(values) and not types.is_bool_dtype(values):
        is_yes_or_no = distinct == 2 and str(values.name).startswith(ATTRIBUTE) and values.dropna().isin([0, 1]).all()
        return "category" if is_yes_or_no else "number"
    # Names, notes and codes: no value is common enough to say anything about a group.
    counts = values.value_counts()
    return "text" if distinct > MOST_LEVELS and counts.nlargest(MOST_LEVELS).sum() < 0.2 * counts.sum() else "category"


def usable(customers: pd.DataFrame, kinds: tuple[str, ...] = ("number", "category")) -> list[str]:
    return [name for name in described(customers) if kind(customers[name]) in kinds]


def numbers(values: pd.Series) -> pd.Series:
    """Floats, with infinities as missing."""
    floats = values.astype(float)
    return floats.where(np.isfinite(floats))


def signed_log(values: Any) -> Any:
    """Draws in a long tail on either side of zero."""
    return np.sign(values) * np.log1p(np.abs(values))


def common_levels(values: pd.Series, most: int = MOST_LEVELS) -> list:
    """The commonest values first. Ties go by value, so that row order does not matter."""
    return list(values.value_counts().sort_index().sort_values(ascending=False, kind="stable").index[:most])


def figure(value: float) -> str:
    """A bound or a median, with no more digits than a reader wants."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def level_name(level: Any) -> str:
    """A flag that was read as a number shows as 1, and not as 1.0."""
    return f"{level:g}" if isinstance(level, float) else str(level)


def groups(values: pd.Series) -> pd.Categorical:
    """A few ordered groups: common levels, or quarters of a number. Equal values share a group."""
    if kind(values) != "number":
        levels = common_levels(values)
        named = values.map({it: level_name(it) for it in levels}).astype(object).where(values.isin(levels), OTHER)
        order = sorted(map(level_name, levels), key=_natural)
    else:
        known = numbers(values).dropna()
        edges = np.unique(known if known.nunique() <= 4 else known.quantile([0.25, 0.5, 0.75, 1], "lower"))
        spans = known.groupby(np.searchsorted(edges, known)).agg(["min", "max"])
        order = [figure(low) if low == high else f"{figure(low)} to {figure(high)}" for low, high in spans.to_numpy()]
        named = pd.Series(np.array(order)[np.searchsorted(edges, known)], known.index).reindex(values.index)
    return pd.Categorical(named.where(values.notna()).fillna(MISSING), list(dict.fromkeys([*order, OTHER, MISSING])))


def _natural(level: str) -> str:
    """So that "15-24K" comes before "100-124K"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), level)


def as_numbers(customers: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Numbers as they are, and a 0/1 column for each of a category's three commonest levels. Gaps stay gaps."""
    columns = {}
    for name in names:
        values = customers[name]
        if kind(values) == "number":
            columns[label(name)] = numbers(values)
        else:
            levels = [values.dropna().max()] if values.nunique() == 2 else common_levels(values, 3)
            for it in levels:
                columns[f"{label(name)} = {level_name(it)}"] = values.isin([it]).astype(float).where(values.notna())
    return pd.DataFrame(columns, index=customers.index)
