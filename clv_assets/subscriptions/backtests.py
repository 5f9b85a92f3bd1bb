"""What the survival model would have said at each month start, from the contracts known by then."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from clv_assets.core.sql import Query
from clv_assets.forecasts.dates import add_months, backtest_dates, ended_horizons
from clv_assets.forecasts.metrics import amount_metrics, chance_metrics
from clv_assets.models import NotEnoughData
from clv_assets.models.subscriptions import SubscriberSurvival
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.contracts import LEARNING_CUSTOMERS, SQL, Contracts
from clv_assets.subscriptions.drivers import PUBLISHED
from clv_assets.subscriptions.tenure import learning_rows, months_between, on_current_plan

TENURE_ONLY, NAIVE = "subscription_tenure_only", "subscription_naive"


def backtest(contracts: Contracts, base: Base) -> dict[str, Any]:
    """Rows of `backtest_metrics`, `subscription_backtests` and `subscription_backtest_predictions`."""
    if "start_date" not in base.spells:
        return {}
    metrics, totals, predictions = [], [], []
    today, stays = contracts.on(contracts.as_of).table(), base.spells[["start_date", "end_date"]]
    for day in backtest_dates(stays["start_date"].min().date(), contracts.as_of):
        spells, _ = contracts.spells(day, LEARNING_CUSTOMERS)
        if not (forecasts := forecasts_on(day, spells, base.attributes)):
            continue
        active = spells[~spells["churned"]]
        ended = stays[stays["start_date"] < pd.Timestamp(day)]
        ended = ended["end_date"][~ended.index.duplicated(keep="last")].reindex(active.index)
        for months in ended_horizons(day, contracts.as_of):
            key, until = {"observation_end": day, "horizon_months": months}, add_months(day, months)
            outcome = (ended < pd.Timestamp(until)).to_frame("churned")
            if "monthly_revenue" in base.spells:
                window = {"since": day, "until": until, "months": months}
                earned = Query(SQL / "earned.sql", contracts=today, customers=outcome.reset_index(), **window).df()
                outcome = outcome.join(earned.set_index("customer_id")).fillna({"actual_revenue": 0})
            for model, forecast in forecasts.items():
                rows = outcome.assign(p_churn=forecast[f"p_churn_{months}m"])
                if "actual_revenue" in rows:
                    rows["expected_revenue"] = forecast[f"expected_months_{months}m"] * active[
                        "monthly_revenue"
                    ].fillna(0)
                metrics += [key | {"model": model, "metric": name, "value": it} for name, it in _measures(rows)]
                sums = rows.sum().rename({"churned": "actual_leavers", "p_churn": "expected_leavers"})
                totals.append(key | {"model": model, "subscribers": len(rows)} | sums.astype(float).to_dict())
                if model == PUBLISHED:
                    predictions.append(rows.assign(observation_end=pd.Timestamp(day), horizon_months=months))
    if not predictions:
        return {}
    return {
        "backtest_metrics": pd.DataFrame(metrics),
        "subscription_backtests": pd.DataFrame(totals),
        "subscription_backtest_predictions": pd.concat(predictions),
    }


def forecasts_on(day: date, spells: pd.DataFrame, attributes: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Each model's forecast for the day's active subscribers. None before anybody has left."""
    if spells["churned"].all() or not spells["churned"].any():
        return {}
    rows, active = learning_rows(spells), on_current_plan(spells[~spells["churned"]])
    # Attributes are as exported today. The model without them shows what cannot owe anything to that.
    models: dict[str, Sequence[str]] = {PUBLISHED: attributes} | ({TENURE_ONLY: []} if attributes else {})
    try:
        fitted = {name: SubscriberSurvival(used).fit(rows) for name, used in models.items()}
    except NotEnoughData:
        return {}
    return {name: model.forecast(active, 12)[0] for name, model in fitted.items()} | {NAIVE: _naive(day, spells)}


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


def _measures(rows: pd.DataFrame) -> Iterator[tuple[str, float]]:
    chances = chance_metrics(rows["churned"], rows["p_churn"])
    yield from ((name, chances[name]) for name in ("auc", "log_loss"))
    yield from amount_metrics("leavers", rows["churned"].astype(int), rows["p_churn"]).items()
    if "actual_revenue" in rows:
        yield from amount_metrics("revenue", rows["actual_revenue"], rows["expected_revenue"]).items()
