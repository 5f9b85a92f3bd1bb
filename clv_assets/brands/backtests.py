"""Each model as it would have been fitted at past month starts, against what followed."""

from collections.abc import Mapping

import pandas as pd

from clv_assets.brands.churn import at_risk, months_to_lapse
from clv_assets.brands.panel import Panel
from clv_assets.brands.periods import rolling_periods
from clv_assets.brands.published import PublishedChurn
from clv_assets.brands.visits import Visits
from clv_assets.core.settings.brand import Brand
from clv_assets.forecasts.metrics import chance_metrics

CHURN_MODELS = {
    "p_churn": "brand_churn_published",
    "p_churn_logistic": "brand_churn_logistic",
    "p_churn_cox": "brand_churn_cox",
    "p_churn_markov": "brand_churn_markov",
}
Scores = Mapping[pd.Timestamp, Mapping[str, Mapping[str, float]]]  # by date, model and metric


def backtest_churn(visits: Visits, brand: Brand) -> pd.DataFrame:
    months = Panel.build(visits, rolling_periods(visits.first_day, visits.as_of, 1, 1), brand.churn_after_months)
    parts = []
    for now, end in months.backtest_ends(brand.horizon_months).items():
        sample = months.sample(now, brand.horizon_months)
        rows = at_risk(sample[sample["period"] == now], brand.churn_after_months)
        if len(rows):
            chances = PublishedChurn.fit(sample, now, brand, visits.watched).predict(rows)
            lapsed = months_to_lapse(rows) <= brand.horizon_months
            parts.append(chances.assign(observation_end=end, customer_id=rows["customer_id"], lapsed=lapsed))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["observation_end"])


def churn_scores(predictions: pd.DataFrame) -> Scores:
    return {
        end: {
            model: chance_metrics(rows["lapsed"], rows[column])
            for column, model in CHURN_MODELS.items()
            if rows[column].notna().all()
        }
        for end, rows in predictions.groupby("observation_end")
    }


def metric_rows(scores: Scores, horizon_months: int) -> pd.DataFrame:
    """For `backtest_metrics`."""
    rows = [
        (end, horizon_months, model, metric, value)
        for end, models in scores.items()
        for model, metrics in models.items()
        for metric, value in metrics.items()
    ]
    table = pd.DataFrame(rows, columns=["observation_end", "horizon_months", "model", "metric", "value"])
    return table.astype(
        {
            "observation_end": "datetime64[us]",
            "horizon_months": int,
            "model": "string",
            "metric": "string",
            "value": float,
        }
    )
