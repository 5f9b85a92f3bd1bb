"""From purchases to features, candidates, backtests, the published forecast and each customer's scores."""

from typing import Any

import dagster as dg

from clv_assets.core.background import background
from clv_assets.core.checks import Check
from clv_assets.core.domain import Domain, Returned, inputs_if, only_with
from clv_assets.core.project import Project
from clv_assets.core.sql import RowQuery
from clv_assets.core.store import Outputs, Store
from clv_assets.forecasts import report
from clv_assets.forecasts.backtests import backtest
from clv_assets.forecasts.checks import scores_are_coherent
from clv_assets.forecasts.explanation import blend_table, explain
from clv_assets.forecasts.forecasting import Forecasting
from clv_assets.forecasts.records import Records, covariate_table, signal_table
from clv_assets.forecasts.scores import Scorer, base_forecasts, score_everyone
from clv_assets.forecasts.survival import survival_curves
from clv_assets.forecasts.tables import TABLES
from clv_assets.forecasts.today import store_candidates, stored_candidates
from clv_assets.forecasts.tracked import learner_fits, published_fit
from clv_assets.purchases.history import History

GROUP = "forecasts"
SIGNALS_IN_LINES = ("product", "category", "channel")


def _records(purchases: Outputs, tables: dict[str, Any], project: Project) -> Records:
    assert project.transactions
    extras = tables.get("covariates"), project.covariates, tables.get("signals")
    return Records(History.of(purchases), *extras, project.transactions.period)


def _forecasting(purchases: Outputs, customer_features: Outputs, store: Store) -> Forecasting:
    records = _records(purchases, customer_features.tables, store.project)
    return Forecasting(records, store.project.forecast, store.cache("forecasts"))


def _customer_features(project: Project) -> dg.AssetsDefinition:
    ins = inputs_if(customers=project.covariates, events=project.events)

    @dg.asset(group_name="purchases", kinds={"duckdb"}, ins=ins, deps=["rfm"])
    @only_with("purchases")
    def customer_features(transactions: Outputs, purchases: Outputs, **inputs: Any) -> Returned:
        """One row a customer: RFM, recent activity, covariates, and the products, channels and events seen."""
        lines, as_of = transactions.table("lines"), History.of(purchases).as_of
        sources = {name: lines for name in SIGNALS_IN_LINES if name in lines.columns}
        tables: dict[str, Any] = {}
        if "events" in inputs:
            sources["event"] = inputs["events"].table("events")
        if sources:
            tables["signals"] = signal_table(sources, as_of)
        if "customers" in inputs:
            tables["covariates"] = covariate_table(inputs["customers"].table("customers"), project.covariates)
        records = _records(purchases, tables, project)
        signals = records.sample(as_of, project.forecast.sample_customers).commonest_signals(as_of) if sources else []
        return tables | {"customer_features": records.features(as_of, signals).table()}

    return customer_features


@dg.asset(group_name=GROUP, kinds={"mlflow", "scikitlearn"}, deps=["bg_nbd", "gamma_gamma"])
@only_with("purchases")
def next_purchase_models(purchases: Outputs, customer_features: Outputs, store: dg.ResourceParam[Store]) -> Returned:
    """Kaplan-Meier and Cox on the time to the next purchase, and classifiers of who buys within a month."""
    forecasting = _forecasting(purchases, customer_features, store)
    as_of = forecasting.snapshots.as_of
    waits = forecasting.records.waits(as_of)
    fitted = forecasting.candidates(as_of, store.project.value.horizon_months)
    store_candidates(forecasting, store)
    return {**learner_fits(fitted, waits), "survival_curves": survival_curves(waits)}


@dg.asset(group_name=GROUP, kinds={"duckdb"}, deps=["next_purchase_models"])
@only_with("purchases")
def backtests(purchases: Outputs, customer_features: Outputs, store: dg.ResourceParam[Store]) -> Returned:
    """What every model would have said at each past month start, for 1, 3 and 12 months, against what happened."""
    forecasting = _forecasting(purchases, customer_features, store)
    tables = backtest(forecasting)
    forecasting.keep_look_back()
    forecasting.cache.drop_unused()
    return dict(tables)


@dg.asset(group_name=GROUP, kinds={"mlflow"})
@only_with("purchases")
def published_forecast(
    purchases: Outputs, customer_features: Outputs, backtests: Outputs, store: dg.ResourceParam[Store]
) -> Returned:
    """Today's forecast: purchase models scaled for season and drift, and learners weighted by their track record."""
    forecasting, value = _forecasting(purchases, customer_features, store), store.project.value
    as_of, months = forecasting.snapshots.as_of, value.horizon_months
    fitted = stored_candidates(forecasting, store)
    forecaster = forecasting.blended(as_of, fitted.candidates, forecasting.track_records(as_of))
    blend, metrics = blend_table(forecaster), {}
    if backtested := "backtest_leaderboard" in backtests:
        board = backtests.df("backtest_leaderboard").query("model == 'published'").set_index("horizon_months")
        metrics = {f"{name}_{horizon}m": it for (horizon, name), it in board.drop(columns="model").stack().items()}
    return {
        "published": published_fit(
            Scorer.of(forecaster, as_of, value), forecasting.snapshots.on(as_of).customers, blend, metrics
        ),
        "forecast_blend": blend,
        "notes": explain(fitted, forecaster, backtested, months),
    }


@dg.asset(group_name=GROUP, kinds={"duckdb"})
def customer_scores(published_forecast: Outputs, customer_features: Outputs) -> Returned:
    """Each customer's chance of buying, expected purchases, revenue and CLV, and their sums month by month."""
    if "published" not in published_forecast:
        return {}
    scorer = published_forecast.model("published").estimator
    features = RowQuery("SELECT * FROM features", features=customer_features.table("customer_features"))
    with background() as submit:
        sums = submit(lambda: base_forecasts(scorer, features))
        return {"customer_scores": score_everyone(scorer, features), **sums.result()}


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    if not project.transactions:
        return []
    return [_customer_features(project), next_purchase_models, backtests, published_forecast, customer_scores]


DOMAIN = Domain(_assets, TABLES, [Check("customer_scores", scores_are_coherent)], report.headlines, report.sections)
