"""What each asset of this domain returns: its fits, its tables and its notes."""

from typing import Any

import numpy as np
import pandas as pd

from clv_assets.brands.backtests import backtest_churn, churn_scores, metric_rows
from clv_assets.brands.churn import at_risk, thresholds
from clv_assets.brands.cox import FEWEST_LAPSES
from clv_assets.brands.loyalty import LoyaltyModel, journeys, shares_with_target
from clv_assets.brands.panel import SAMPLE_CUSTOMERS, Panel
from clv_assets.brands.periods import months_up_to
from clv_assets.brands.published import PublishedChurn
from clv_assets.brands.transitions import TransitionModel, backtest_transitions, flows, known_moves, transition_matrix
from clv_assets.brands.value import (
    BACKTEST_MONTHS,
    PUBLISHED,
    TOLERATED_BIAS,
    BrandDemand,
    backtest_value,
    brand_rfm,
    customer_values,
    fit_value_models,
    track_record,
)
from clv_assets.brands.visits import SQL, Visits
from clv_assets.core.cache import Cache
from clv_assets.core.domain import Returned
from clv_assets.core.fits import Fit, Model
from clv_assets.core.settings.brand import Brand
from clv_assets.core.settings.forecast import Forecast
from clv_assets.core.settings.value import Value
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.models import NotEnoughData
from clv_assets.models.value import discount_factors
from clv_assets.purchases.history import History


def transitions(panel: Panel, brand: Brand) -> Returned:
    moves = flows(panel)
    rows = known_moves(panel.sample(panel.last, panel.steps_apart), panel.last, panel.steps_apart)
    model = TransitionModel.fit(rows, panel.visits.watched)
    metrics = metric_rows(backtest_transitions(panel), panel.steps_apart * brand.step_months)
    name = "brand_transition_logit"
    return {
        name: Fit(
            model, rows, None, model.logit.log_likelihood, model.logit.converged, _means(metrics, name), dict(brand)
        ),
        "brand_flows": moves,
        "brand_transitions": transition_matrix(moves),
        "brand_transition_odds": model.odds_against_staying(rows),
        "brand_next_segments": _scored(panel.latest(), model),
        "backtest_metrics": metrics,
    }


def loyalty(panel: Panel, brand: Brand) -> Returned:
    everyone = journeys(panel)
    sample = Query("SELECT journey FROM everyone LIMIT $size", everyone=everyone, size=SAMPLE_CUSTOMERS).df()
    model = LoyaltyModel.fit(sample, brand.loyalty_states, shares_with_target(panel))
    fit = Fit(model, sample, model.parameters(), model.log_likelihood, model.converged, settings=dict(brand))
    states = _scored(RowQuery("SELECT * FROM everyone", everyone=everyone), model, "stay_share")
    return {"brand_loyalty_hmm": fit, "brand_loyalty_states": model.states(), "loyalty": states}


def churn(visits: Visits, brand: Brand) -> Returned:
    churn_after = brand.churn_after_months
    months = Panel.build(visits, months_up_to(visits.first_day, visits.as_of), churn_after)
    sample, predictions = months.sample(months.last, brand.horizon_months), backtest_churn(visits, brand)
    metrics = metric_rows(churn_scores(predictions), brand.horizon_months)
    model = PublishedChurn.fit(sample, months.last, brand, visits.watched)
    logistic, cox, remarks = model.logistic, model.cox, []

    def tracked(name: str, fitted: Model, **details: Any) -> Returned:
        return {name: Fit(fitted, sample, metrics=_means(metrics, name), settings=dict(brand), **details)}

    outputs = tracked("brand_churn_published", model, champion=True) | tracked("brand_churn_markov", logistic.markov)
    quality = {"log_likelihood": logistic.logit.log_likelihood, "converged": logistic.logit.converged}
    outputs |= tracked("brand_churn_logistic", logistic, parameters=logistic.parameters(), **quality)
    if cox:
        outputs |= tracked("brand_churn_cox", cox, parameters=cox.parameters(), log_likelihood=cox.log_likelihood)
    else:
        remarks.append(
            f"Too few buyers were seen to lapse from the brand for Cox regression, which needs {FEWEST_LAPSES} who "
            "differ. The chance of lapsing rests mostly on the plain Markov chain."
        )
    if len(predictions):
        outputs["brand_churn_backtest"] = predictions
    else:
        remarks.append(
            "The chance of leaving the brand has no track record yet. A backtest needs buyers of the brand, 90 days of "
            f"history before a month start, and {brand.horizon_months} months after it."
        )
    return outputs | {
        "standing": RowQuery(SQL / "standing.sql", latest=months.latest(), churn_after=churn_after),
        "risks": months.latest().map(lambda rows: _with_ids(at_risk(rows, churn_after), model)),
        "brand_churn_thresholds": thresholds(months, churn_after),
        "backtest_metrics": metrics,
        "notes": notes("brand", remarks, "warning"),
    }


def value(visits: Visits, standing: Table, brand: Brand, terms: Value, forecast: Forecast, cache: Cache) -> Returned:
    history = History.from_lines(visits.brand_lines, visits.as_of)
    rfm = brand_rfm(history, history.as_of)
    unvalued = {"worth": rfm[["last_purchase"]].assign(brand_clv=np.nan, value_if_retained=np.nan)}
    if not history.has_amounts:
        return unvalued
    try:
        model, spend, remarks = fit_value_models(rfm)
    except NotEnoughData as error:
        return unvalued | {"notes": notes("brand", [f"The brand has no CLV. Of its buyers: {error}"], "warning")}
    gone = (
        Query("SELECT customer_id, months_without_brand FROM standing", standing=standing).df().set_index("customer_id")
    )
    months_left = (brand.churn_after_months - gone["months_without_brand"].astype(float)).clip(lower=1)
    fits = {
        f"brand_{it.name}": Fit(it, rfm, it.summary(), it.log_likelihood_, bool(it.converged_)) for it in (model, spend)
    }
    demand, months = BrandDemand(history, forecast, cache), terms.horizon_months
    metrics = metric_rows(backtest_value(history, demand), BACKTEST_MONTHS)
    factors = demand.factors(history.as_of, months, model, spend) * terms.share_of_revenue
    factors *= discount_factors(months, terms.annual_discount_rate)
    cache.drop_unused()
    errors = metrics.loc[(metrics["model"] == PUBLISHED) & (metrics["metric"] == "revenue_total_error"), "value"]
    warnings = [track_record(errors)] if abs(errors.mean()) > TOLERATED_BIAS else []
    return fits | {
        "worth": rfm[["last_purchase"]].join(customer_values(model, spend, rfm, months_left, factors)),
        "backtest_metrics": metrics,
        "notes": pd.concat(
            [notes("brand", [f"Brand CLV: {it}" for it in remarks]), notes("brand", warnings, "warning")]
        ),
    }


def scores(valued: bool, **tables: Table) -> Returned:
    ranked = Query(SQL / "scores.sql", valued=valued, **tables).table()
    return {"brand_alive": Query(SQL / "alive.sql", scores=ranked).df(), "brand_scores": ranked}


def _scored(customers: RowQuery, model: Model, *kept: str) -> Table:
    return customers.map(lambda rows: _with_ids(rows, model, *kept))


def _with_ids(rows: pd.DataFrame, model: Model, *kept: str) -> pd.DataFrame:
    return rows[["customer_id", *kept]].astype({"customer_id": "string"}).join(model.predict(rows))


def _means(metrics: pd.DataFrame, model: str) -> dict[str, float]:
    return metrics[metrics["model"] == model].groupby("metric")["value"].mean().add_prefix("backtest_").to_dict()
