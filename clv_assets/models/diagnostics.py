"""How well a purchase model fits, and what it believes, as small tables to read or plot."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clv_assets.models.purchase_model import PurchaseModel


def repeat_purchases(model: PurchaseModel, rfm: pd.DataFrame, up_to: int = 7) -> pd.DataFrame:
    """Actual and expected customers by number of repeat purchases. The last row is `up_to` or more."""
    expected = model.expected_frequencies(rfm, up_to)
    actual = np.bincount(rfm["frequency"].clip(upper=up_to).astype(int), minlength=up_to + 1)
    return pd.DataFrame({"actual_customers": actual, "expected_customers": expected}).rename_axis("frequency")


def holdout_by_frequency(
    model: PurchaseModel, rfm: pd.DataFrame, holdout_purchases: pd.Series, days: float, up_to: int = 7
) -> pd.DataFrame:
    """Mean actual and expected purchases in the `days` after `rfm`, by frequency. The last row is `up_to` or more.

    `holdout_purchases` is indexed like `rfm`; customers missing from it bought nothing.
    """
    if len(holdout_purchases) and not holdout_purchases.index.isin(rfm.index).any():
        raise ValueError("holdout_purchases shares no customer with rfm. Index both by customer_id, of one type.")
    actual, expected = holdout_purchases.reindex(rfm.index, fill_value=0), model.expected_purchases(rfm, days)
    groups = pd.DataFrame({"actual_purchases": actual, "expected_purchases": expected}).groupby(
        rfm["frequency"].clip(upper=up_to).astype(int)
    )
    return pd.concat([groups.size().rename("customers"), groups.mean()], axis=1)


def repeats_by_day(rfm: pd.DataFrame, customer_ids: ArrayLike, dates: ArrayLike) -> pd.Series:
    """From two columns of an order log, how many of `rfm`'s customers bought again on each day."""
    log = pd.DataFrame({"customer": customer_ids, "day": dates})
    log = log.assign(day=pd.to_datetime(log["day"]).dt.normalize()).drop_duplicates()
    first = pd.to_datetime(rfm["first_purchase"]).set_axis(rfm.index.astype(str))
    return log["day"][log["day"] > log["customer"].astype(str).map(first)].value_counts().sort_index()


def tracking(model: PurchaseModel, rfm: pd.DataFrame, repeats: pd.Series) -> pd.DataFrame:
    """Weekly and cumulative repeat purchases of `rfm`'s customers, actual and expected from first purchases alone.

    `repeats` counts those purchases by day, and may run on beyond `rfm` into a holdout. Whole weeks are counted
    back from its last day, so only the first is short.
    """
    first, repeats = pd.to_datetime(rfm["first_purchase"]), repeats.set_axis(pd.to_datetime(repeats.index))
    days = pd.date_range(first.min(), max([first.max(), *repeats.index]))
    arrivals = first.value_counts().reindex(days, fill_value=0)
    expected = np.convolve(arrivals, model.mean_customer_purchases(rfm, np.arange(len(days))))[: len(days)]
    actual = repeats.reindex(days, fill_value=0).cumsum()
    cumulative = pd.DataFrame({"actual": actual, "expected": expected}).iloc[(len(days) - 1) % 7 :: 7]
    weekly = cumulative - cumulative.shift(fill_value=0)
    return pd.concat([weekly.add_suffix("_purchases"), cumulative.add_suffix("_cumulative")], axis=1).rename_axis(
        "week_end"
    )


def frequency_recency_matrix(model: PurchaseModel, rfm: pd.DataFrame, days: float = 365) -> pd.DataFrame:
    """Expected purchases in the next `days` for the oldest customers, by recency (rows) and frequency (columns)."""
    grid = _grid(model, rfm)
    return model.expected_purchases(grid, days).unstack()


def p_alive_matrix(model: PurchaseModel, rfm: pd.DataFrame) -> pd.DataFrame:
    """P(alive) for the oldest customers, by recency (rows) and frequency (columns). Impossible cells are missing."""
    return model.p_alive(_grid(model, rfm)).unstack()


def customer_path(
    model: PurchaseModel,
    dates: ArrayLike,
    until: str | date,
    days: float = 365,
    covariates: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """One customer at the end of each day from their first purchase: P(alive), and purchases in the next `days`."""
    bought = pd.DatetimeIndex(dates).normalize()
    if not (bought <= pd.Timestamp(until)).any():
        raise ValueError(f"The customer has no purchase by {until}.")
    step = {"year": "Y", "month": "M"}.get(getattr(model, "period", ""), "D")  # BG/BB moves a period at a time
    steps = pd.period_range(bought.min(), until, freq=step)
    purchased, age = steps.isin(bought.to_period(step)), np.arange(len(steps))
    history = _table(model, np.cumsum(purchased) - 1, np.maximum.accumulate(age * purchased), age).assign(
        **covariates or {}
    )
    path = pd.concat([model.p_alive(history), model.expected_purchases(history, days)], axis=1)
    return path.assign(purchased=purchased).set_axis(steps.end_time.normalize()).rename_axis("day")


def _grid(model: PurchaseModel, rfm: pd.DataFrame) -> pd.DataFrame:
    age, most = int(rfm[f"age_{model.unit}"].max()), max(rfm["frequency"].quantile(0.99), 5)
    axes = [np.unique(np.linspace(0, end, size).round().astype(int)) for end, size in ((age, 25), (most, 51))]
    cells = pd.MultiIndex.from_product(axes, names=[f"recency_{model.unit}", "frequency"])
    recency, frequency = (cells.get_level_values(level).to_numpy() for level in (0, 1))
    possible = (frequency <= recency) & ((frequency > 0) == (recency > 0))
    return _table(model, frequency, recency, age).set_axis(cells)[possible]


def _table(model: PurchaseModel, frequency: np.ndarray, recency: np.ndarray, age: np.ndarray | int) -> pd.DataFrame:
    """Histories in the model's own columns, with covariates at the fitted customers' means."""
    columns = {"frequency": frequency, f"recency_{model.unit}": recency, f"age_{model.unit}": age}
    return pd.DataFrame(model.covariate_means_ | columns)
