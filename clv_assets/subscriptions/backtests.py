"""What the survival model would have said at each month start, from the contracts known by then."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from clv_assets.core.sql import Query, Table
from clv_assets.forecasts.dates import add_months, backtest_dates, ended_horizons
from clv_assets.forecasts.metrics import amount_metrics, chance_metrics
from clv_assets.models import NotEnoughData
from clv_assets.models.subscriptions import SubscriberSurvival
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.contracts import LEARNING_CUSTOMERS, SQL, Contracts
from clv_assets.subscriptions.drivers import PUBLISHED
from clv_assets.subscriptions.earnings import Earnings, revenue_changes
from clv_assets.subscriptions.revenue import revenue_outlook, with_range
from clv_assets.subscriptions.tenure import active_rows, learning_rows, months_between

TENURE_ONLY, NAIVE = "subscription_tenure_only", "subscription_naive"


def backtest(contracts: Contracts, base: Base, data_begins: date | None = None) -> dict[str, Any]:
    """The tables of past forecasts and, where there is revenue, of what was earned."""
    if "start_date" not in base.spells:
        return {}
    today, priced = contracts.on(contracts.as_of).table(), "monthly_revenue" in base.spells
    parts, outlooks = defaultdict(list), {}
    for day in backtest_dates(base.spells["start_date"].min().date(), contracts.as_of):
        spells, _ = contracts.spells(day, LEARNING_CUSTOMERS)
        if not (models := models_for(spells, base.attributes)):
            continue
        active = active_rows(spells)
        said = {name: model.forecast(active, 12) for name, model in models.items()}
        forecasts = {name: each for name, (each, _) in said.items()} | {NAIVE: _naive(day, spells)}
        for months, outcomes in _outcomes(active, day, contracts.as_of, base, today):
            for name, rows in _judged(forecasts, outcomes, active, day, months):
                parts[name].append(rows)
        if priced:
            latest, expected = spells[spells["is_latest"]], said[PUBLISHED][1]["expected_revenue"]
            outlooks[day] = revenue_outlook(models[PUBLISHED], latest, expected, contracts.scale(day, latest.index))
    tables = {name: pd.concat(rows) for name, rows in parts.items()}
    if priced:
        tables["revenue_changes"] = changes = revenue_changes(today, base.spells, contracts.as_of)
        earnings = Earnings.of(changes, contracts.as_of, data_begins)
        tables["subscription_history"] = earnings.history()
        if outlooks:
            tables["subscription_revenue_backtest"] = _against_earnings(outlooks, earnings)
    return tables


def models_for(spells: pd.DataFrame, attributes: Sequence[str]) -> dict[str, SubscriberSurvival]:
    """None before anybody has left."""
    if spells["churned"].all() or not spells["churned"].any():
        return {}
    # Attributes are as exported today. The model without them shows what cannot owe anything to that.
    models: dict[str, Sequence[str]] = {PUBLISHED: attributes} | ({TENURE_ONLY: []} if attributes else {})
    try:
        return {name: SubscriberSurvival(used).fit(learning_rows(spells)) for name, used in models.items()}
    except NotEnoughData:
        return {}


def _naive(day: date, spells: pd.DataFrame) -> pd.DataFrame:
    """Everyone leaves at the last year's monthly rate."""
    recent = np.maximum(spells["observed_months"] - 12, spells["entry_months"])
    exposure = np.maximum(spells["tenure_months"] - recent, 0).sum()
    rate = ((months_between(spells["end_date"], np.datetime64(day)) <= 12).sum() + 0.5) / (exposure + 1)
    forecast = pd.DataFrame(index=spells.index[~spells["churned"]])
    for months in (1, 3, 12):
        forecast[f"p_churn_{months}m"] = -np.expm1(-rate * months)
        forecast[f"expected_months_{months}m"] = -np.expm1(-rate * months) / rate
    return forecast


def _outcomes(
    active: pd.DataFrame, day: date, as_of: date, base: Base, contracts: Table
) -> Iterator[tuple[int, pd.DataFrame]]:
    """For each horizon that has ended, whether they left and what they paid."""
    horizons = {months: add_months(day, months) for months in ended_horizons(day, as_of)}
    ends = base.spells["end_date"][base.spells["start_date"] < pd.Timestamp(day)]
    ends = ends[~ends.index.duplicated(keep="last")].reindex(active.index)
    windows = {"since": day, "months": list(horizons), "ends": list(horizons.values())}
    earned = Query(SQL / "earned.sql", contracts=contracts, customers=ends.reset_index(), **windows).df()
    for months, until in horizons.items():
        outcomes = (ends < pd.Timestamp(until)).to_frame("churned")
        if "monthly_revenue" in base.spells:
            paid = earned[earned["months"] == months].set_index("customer_id")["actual_revenue"]
            outcomes = outcomes.join(paid).fillna({"actual_revenue": 0})
        yield months, outcomes


def _judged(
    forecasts: Mapping[str, pd.DataFrame], outcomes: pd.DataFrame, active: pd.DataFrame, day: date, months: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """One date's and horizon's rows, by the name of their table."""
    key, metrics, totals = {"observation_end": pd.Timestamp(day), "horizon_months": months}, [], []
    for model, forecast in forecasts.items():
        rows = outcomes.assign(p_churn=forecast[f"p_churn_{months}m"])
        if "actual_revenue" in rows:
            rows["expected_revenue"] = forecast[f"expected_months_{months}m"] * active["monthly_revenue"].fillna(0)
        metrics += [key | {"model": model, "metric": name, "value": it} for name, it in _measures(rows)]
        sums = rows.sum().rename({"churned": "actual_leavers", "p_churn": "expected_leavers"})
        totals.append(key | {"model": model, "subscribers": len(rows)} | sums.astype(float).to_dict())
        if model == PUBLISHED:
            yield "subscription_backtest_predictions", rows.assign(**key)
    yield "backtest_metrics", pd.DataFrame(metrics)
    yield "subscription_backtests", pd.DataFrame(totals)


def _measures(rows: pd.DataFrame) -> Iterator[tuple[str, float]]:
    chances = chance_metrics(rows["churned"], rows["p_churn"])
    yield from ((name, chances[name]) for name in ("auc", "log_loss"))
    yield from amount_metrics("leavers", rows["churned"].astype(int), rows["p_churn"]).items()
    if "actual_revenue" in rows:
        yield from amount_metrics("revenue", rows["actual_revenue"], rows["expected_revenue"]).items()


def _against_earnings(outlooks: Mapping[date, pd.DataFrame], earnings: Earnings) -> pd.DataFrame:
    """The months that have ended, each with the range that its date would have given it."""
    ended = {}
    for day, outlook in outlooks.items():
        actual = earnings.of_existing(day)[: len(outlook)]
        rows = outlook.head(len(actual)).reset_index()
        ended[day] = rows.assign(observation_end=pd.Timestamp(day), actual_revenue=actual)
    past = pd.concat(ended.values(), ignore_index=True)
    return pd.concat([with_range(rows, day, past) for day, rows in ended.items()], ignore_index=True)
