"""What each customer is worth to the brand, by the purchase models on its lines alone."""

from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd

from clv_assets.brands.backtests import Scores
from clv_assets.core.settings.value import Value
from clv_assets.core.sql import Query
from clv_assets.forecasts.dates import add_months, backtest_dates
from clv_assets.forecasts.metrics import amount_metrics
from clv_assets.models import GammaGamma, ModifiedBetaGeoNBD, NotEnoughData, lifetime_value
from clv_assets.models.value import DAYS_PER_MONTH, discount_factors
from clv_assets.purchase_models.fitting import quiet_fit
from clv_assets.purchases.history import History

BACKTEST_MONTHS, BACKTESTS = 3, 6
TOLERATED_BIAS = 0.15


def brand_rfm(history: History, on: date) -> pd.DataFrame:
    return (
        Query("SELECT * FROM rfm ORDER BY customer_id", rfm=history.rfm(on, gaps=False)).df().set_index("customer_id")
    )


def fit_value_models(rfm: pd.DataFrame) -> tuple[ModifiedBetaGeoNBD, GammaGamma, list[str]]:
    """With their reservations."""
    model, spend = ModifiedBetaGeoNBD(), GammaGamma(first_orders=True)
    return model, spend, [*quiet_fit(model, rfm), *quiet_fit(spend, rfm)]


def customer_values(
    model: ModifiedBetaGeoNBD, spend: GammaGamma, rfm: pd.DataFrame, months_left: pd.Series, terms: Value
) -> pd.DataFrame:
    """`brand_clv`, and the same given that the customer buys the brand within the months they have left to do so."""
    clv = lifetime_value(model, spend, rfm, terms.horizon_months, terms.annual_discount_rate, terms.share_of_revenue)
    factors = discount_factors(terms.horizon_months, terms.annual_discount_rate)
    groups = rfm.groupby(months_left.reindex(rfm.index).clip(upper=terms.horizon_months))
    purchases = pd.concat([purchases_if_retained(model, group, int(months), factors) for months, group in groups])
    if_retained = purchases * spend.expected_spend(rfm) * terms.share_of_revenue
    return pd.DataFrame({"brand_clv": clv, "value_if_retained": if_retained})


def purchases_if_retained(model: ModifiedBetaGeoNBD, rfm: pd.DataFrame, months: int, factors: np.ndarray) -> pd.Series:
    """Discounted purchases, given one within `months`: all that are expected, less those that follow a silence."""
    # Who buys again is alive now, and the future of the living does not depend on recency. Moving it up to today
    # changes nothing but the chance of a purchase, which for the long silent would be too small to divide by.
    living = rfm.assign(recency_days=rfm["age_days"].where(rfm["frequency"] > 0, 0))
    ends, wait = DAYS_PER_MONTH * np.arange(1, len(factors) + 1), months * DAYS_PER_MONTH
    expected, buys = model.weighted_purchases(living, ends, factors), model.p_purchase(living, wait)
    if months < len(factors):
        silent = living.assign(age_days=living["age_days"] + wait)
        expected = expected - (1 - buys) * model.weighted_purchases(silent, ends[:-months], factors[months:])
    return expected / buys


def track_record(errors: pd.Series) -> str:
    """In words, from the backtests' errors in total revenue."""
    return (
        f"The models behind brand CLV know no season or trend. From {errors.count()} past month starts, their forecast "
        f"of the brand's next {BACKTEST_MONTHS} months of revenue was {abs(errors.mean()):.0%} too "
        f"{'high' if errors.mean() > 0 else 'low'} on average (from {errors.min():+.0%} to {errors.max():+.0%})."
    )


def backtest_value(history: History) -> Scores:
    """The brand's revenue from its known buyers, as forecast and as it came."""
    dates = [
        day
        for day in backtest_dates(history.first_day, history.as_of)
        if add_months(day, BACKTEST_MONTHS) <= history.as_of
    ]
    scores = {}
    for day in dates[-BACKTESTS:]:
        rfm, end = brand_rfm(history, day), add_months(day, BACKTEST_MONTHS)
        with suppress(NotEnoughData):
            model, spend, _ = fit_value_models(rfm)
            expected = model.expected_purchases(rfm, (end - day).days) * spend.expected_spend(rfm)
            actual = brand_rfm(history, end)["net_revenue"].reindex(rfm.index) - rfm["net_revenue"]
            scores[pd.Timestamp(day)] = {"brand_mbg_nbd": amount_metrics("revenue", actual, expected)}
    return scores
