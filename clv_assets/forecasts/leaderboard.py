"""What every model says on a date, and how that turned out."""

import numpy as np
import pandas as pd
from scipy.special import expit

from clv_assets.forecasts import metrics
from clv_assets.forecasts.baseline import table_for
from clv_assets.forecasts.blend import Blend
from clv_assets.forecasts.candidates import SEASONAL, Fitted, Outlook
from clv_assets.forecasts.dates import HORIZONS
from clv_assets.forecasts.learners import Classifier
from clv_assets.models.value import DAYS_PER_MONTH

NAIVE, PUBLISHED = "naive", "published"
# By model, then horizon: any of p_purchase, expected_purchases and expected_revenue.
Predictions = dict[str, dict[int, dict[str, np.ndarray]]]


def rival_predictions(fitted: Fitted, customers: pd.DataFrame, outlook: Outlook) -> Predictions:
    candidates = fitted.candidates
    customers = candidates.encoding.with_covariates(customers)
    days = {months: float(candidates.days[months - 1]) for months in HORIZONS}
    rivals: Predictions = {NAIVE: {months: _naive(customers, months, days[months]) for months in HORIZONS}}

    def add(name: str, chances: dict[int, np.ndarray], purchases: np.ndarray, revenue: np.ndarray) -> None:
        """`purchases` and `revenue` are cumulative, with a column for each horizon."""
        rivals[name] = {
            months: {"p_purchase": chances[months], "expected_purchases": count, "expected_revenue": amount}
            for months, count, amount in zip(HORIZONS, purchases.T, revenue.T, strict=True)
        }

    for name, model in fitted.purchase_models.items():
        table = table_for(name, customers)
        purchases = model.cumulative_purchases(table, list(days.values()))
        chances = {months: model.p_purchase(table, days[months]).to_numpy() for months in HORIZONS}
        add(name, chances, purchases, purchases * outlook.order_value[:, None])

    within = np.arange(len(candidates.days))[:, None] < np.array(HORIZONS)
    value_factor = candidates.demand.order_value.factor
    revenue = outlook.purchases * outlook.order_value[:, None] * value_factor
    add(SEASONAL, outlook.chances, outlook.purchases @ within, revenue @ within)
    if candidates.regression:
        paths = Blend.plain({SEASONAL: 1}, outlook).calibrated(outlook, value_factor).paths(outlook)
        add("regression", paths.chances, paths.purchases @ within, paths.revenue @ within)

    for name, learner in candidates.learners.items():
        if isinstance(learner, Classifier):
            chances = Blend.plain({name: 1}, outlook).paths(outlook).chances
        else:
            baseline = outlook.log_odds[SEASONAL]
            chances = {months: expit(learner.log_odds(outlook.features, baseline, days[months])) for months in HORIZONS}
        rivals[name] = {months: {"p_purchase": chances[months]} for months in HORIZONS}
    if curves := fitted.kaplan_meier:
        rivals["kaplan_meier"] = {
            months: {"p_purchase": curves.p_purchase(customers, days[months])} for months in HORIZONS
        }
    return rivals


def _naive(customers: pd.DataFrame, months: int, days: float) -> dict[str, np.ndarray]:
    """Whoever's mean gap between purchases is under the horizon buys again, and goes on at that pace."""
    gap = (customers.recency_days / customers.frequency.replace(0, np.nan)).to_numpy()
    buys = gap < months * DAYS_PER_MONTH
    purchases = np.where(buys, days / gap, 0)
    revenue = purchases * customers.monetary_value.astype(float).fillna(0).to_numpy()
    return {"p_purchase": buys.astype(float), "expected_purchases": purchases, "expected_revenue": revenue}


def judge(
    predictions: dict[str, dict[str, np.ndarray]], purchases: np.ndarray, revenue: np.ndarray | None
) -> pd.DataFrame:
    """Rows of model, metric and value, for one date and horizon."""
    bought, scores = purchases > 0, {}
    for model, said in predictions.items():
        found = metrics.chance_metrics(bought, said["p_purchase"])
        if model == NAIVE:
            del found["log_loss"]  # It says yes or no, so any miss would be infinite.
        if "expected_purchases" in said:
            found |= metrics.amount_metrics("purchases", purchases, said["expected_purchases"])
        if revenue is not None and "expected_revenue" in said:
            found |= metrics.amount_metrics("revenue", revenue, said["expected_revenue"])
            found["gini"] = metrics.normalized_gini(revenue, said["expected_revenue"])
        if revenue is not None and "revenue_low" in said:
            # Half a cent's grace, since a range at one fixed price is a point.
            inside = (revenue >= said["revenue_low"] - 0.005) & (revenue <= said["revenue_high"] + 0.005)
            likely = said["p_purchase"] > 0.9
            found |= {"coverage": inside.mean(), "coverage_regulars": metrics.ratio(inside[likely].sum(), likely.sum())}
        scores[model] = found
    for found in scores.values():
        found["accuracy_lift"] = metrics.ratio(found["accuracy"], scores[NAIVE]["accuracy"]) - 1
        found["precision_lift"] = metrics.ratio(found["precision"], scores[NAIVE]["precision"]) - 1
    rows = [(model, metric, value) for model, found in scores.items() for metric, value in found.items()]
    return pd.DataFrame(rows, columns=["model", "metric", "value"])


def by_decile(said: dict[str, np.ndarray], purchases: np.ndarray, revenue: np.ndarray | None) -> pd.DataFrame:
    """The published forecast against what happened, in tenths by chance of buying and by forecast revenue."""
    columns = {"customers": 1, "expected_buyers": said["p_purchase"], "actual_buyers": (purchases > 0).astype(int)}
    rankings = ["p_purchase"]
    if revenue is not None:
        columns |= {"expected_revenue": said["expected_revenue"], "actual_revenue": revenue}
        rankings.append("expected_revenue")
    rows = pd.DataFrame(columns)
    tenths = {name: rows.groupby(metrics.deciles(said[name].astype(np.float32))).sum() for name in rankings}
    return pd.concat(tenths, names=["ranked_by", "decile"]).reset_index()
