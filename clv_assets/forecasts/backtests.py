"""Each past month start's forecast against what happened."""

import shutil
from collections import defaultdict
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from clv_assets.core.background import background
from clv_assets.core.sql import Query, RowQuery, Table, scratch_path
from clv_assets.forecasts.dates import add_months, backtest_dates, ended_horizons
from clv_assets.forecasts.forecasting import Forecasting
from clv_assets.forecasts.leaderboard import PUBLISHED, by_decile, judge
from clv_assets.forecasts.records import SQL, Records


def backtest(forecasting: Forecasting) -> dict[str, pd.DataFrame | Table]:
    """The backtest tables by name, or none where the history is too short."""
    history = forecasting.records.history
    dates = backtest_dates(history.first_day, history.as_of, forecasting.settings.backtest_months)
    if not dates:
        return {}
    (predictions := scratch_path(".parquet")).mkdir()
    parts = defaultdict(list)
    # A date's fits keep one core busy. Meanwhile the others add up the earlier dates' forecasts over everyone.
    with background() as submit:
        pending = {}
        for day in dates:
            forecast, pending[day] = forecasting.stored_forecast(day), submit(forecasting.totals_task(day))
            for months in ended_horizons(day, history.as_of):
                verdict = _verdict(forecasting, forecast, day, months)
                shutil.copyfile(verdict / "predictions.parquet", predictions / f"{day}_{months:02}.parquet")
                key = {"observation_end": day, "horizon_months": months}
                for name in ("backtest_metrics", "backtest_deciles"):
                    parts[name].append(pd.read_parquet(verdict / f"{name}.parquet").assign(**key))
        for day, task in pending.items():
            ended = task.result().loc[ended_horizons(day, history.as_of)].drop(columns="plain_purchases")
            parts["backtest_totals"].append(ended.assign(observation_end=day, horizon_months=ended.index))
    tables = {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}
    tables["backtest_totals"] = _with_actuals(tables["backtest_totals"], forecasting.records)
    totals = tables["backtest_totals"].reindex(columns=[*key, "actual_purchases", "actual_revenue"])
    tables["backtest_leaderboard"] = Query(
        SQL / "leaderboard.sql", metrics=tables["backtest_metrics"], totals=totals
    ).df()
    return {"backtest_predictions": Table(predictions), **tables}


def _verdict(forecasting: Forecasting, forecast: Path, day: date, months: int) -> Path:
    def fill(folder: Path) -> None:
        said: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        for column, values in pd.read_parquet(forecast / f"predictions_{months}.parquet").items():
            model, name = column.split(".")
            said[model][name] = values.to_numpy(float)
        outcomes = forecasting.snapshots.after(day).customers
        purchases = outcomes[f"purchases_{months}m"].to_numpy(int)
        revenue = outcomes[f"revenue_{months}m"].to_numpy() if forecasting.records.history.has_amounts else None
        judge(said, purchases, revenue).to_parquet(folder / "backtest_metrics.parquet")
        by_decile(said[PUBLISHED], purchases, revenue).to_parquet(folder / "backtest_deciles.parquet")
        actuals = {"actual_purchases": purchases} | ({} if revenue is None else {"actual_revenue": revenue})
        rows = pd.read_parquet(forecasting.snapshots.ids(day).path).assign(**said[PUBLISHED], **actuals)
        text = "SELECT $day AS observation_end, $months AS horizon_months, * FROM given"
        shutil.move(Query(text, day=day, months=months, given=rows).table().path, folder / "predictions.parquet")

    return forecasting.cache.entry(("verdict", day, *forecasting.key(add_months(day, months))), fill)


def _with_actuals(totals: pd.DataFrame, records: Records) -> pd.DataFrame:
    """What everyone known on each date went on to buy."""
    history = records.history
    rows = {"purchases": history.purchases, "refunds": history.refunds, "first_days": records.first_days}
    sales = RowQuery(SQL / "cohort_sales.sql", **rows).df()
    start = np.array([[day.year * 12 + day.month] for day in totals.observation_end])
    ahead = sales.sale_month.to_numpy() - start
    counted = (sales.cohort_month.to_numpy() < start) & (ahead >= 0) & (ahead < totals[["horizon_months"]].to_numpy())
    totals = totals.assign(actual_purchases=counted @ sales.purchases.to_numpy())
    return totals.assign(actual_revenue=counted @ sales.revenue.fillna(0).to_numpy()) if history.has_amounts else totals
