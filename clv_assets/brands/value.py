"""What each customer is worth to the brand, by purchase models on its lines alone, scaled for season and drift."""

from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd

from clv_assets.brands.backtests import Scores
from clv_assets.core.cache import Cache
from clv_assets.core.settings.forecast import Forecast
from clv_assets.core.sql import Query
from clv_assets.forecasts.dates import add_months, backtest_dates
from clv_assets.forecasts.forecasting import FEWEST_DAYS, Forecasting
from clv_assets.forecasts.metrics import amount_metrics
from clv_assets.forecasts.records import Records
from clv_assets.models import GammaGamma, ModifiedBetaGeoNBD, NotEnoughData
from clv_assets.models.value import DAYS_PER_MONTH
from clv_assets.purchase_models.fitting import quiet_fit
from clv_assets.purchases.history import History

BACKTEST_MONTHS, BACKTESTS = 3, 6
TOLERATED_BIAS = 0.15
PUBLISHED, PLAIN = "brand_value_published", "brand_mbg_nbd"


class BrandDemand:
    """MBG/NBD holds each buyer's rate and spend constant, though seasons and promotions move them all together.

    The shop's own forecast allows for that, so it is made on the brand's lines and sets each month's total.
    """

    def __init__(self, history: History, settings: Forecast, cache: Cache) -> None:
        long_enough = (history.as_of - history.first_day).days >= FEWEST_DAYS
        totals_only = settings.model_copy(update={"learners": []})
        self._forecasting = Forecasting(Records(history), totals_only, cache) if long_enough else None

    def factors(self, day: date, months: int, model: ModifiedBetaGeoNBD, spend: GammaGamma) -> np.ndarray:
        """For each month from `day`, the forecast revenue over that of these models."""
        if self._forecasting is None:
            return np.ones(months)
        sample, forecaster = self._forecasting.snapshots.on(day).customers, self._forecasting.forecast(day, months)
        forecast = sum(paths.revenue[:, :months].sum(axis=0) for *_, paths in forecaster.batches(sample))
        cumulative = spend.expected_spend(sample).to_numpy() @ model.cumulative_purchases(sample, _month_ends(months))
        return forecast / np.maximum(np.diff(cumulative, prepend=0), 1e-12)


def brand_rfm(history: History, on: date) -> pd.DataFrame:
    return (
        Query("SELECT * FROM rfm ORDER BY customer_id", rfm=history.rfm(on, gaps=False)).df().set_index("customer_id")
    )


def fit_value_models(rfm: pd.DataFrame) -> tuple[ModifiedBetaGeoNBD, GammaGamma, list[str]]:
    """With their reservations."""
    model, spend = ModifiedBetaGeoNBD(), GammaGamma(first_orders=True)
    return model, spend, [*quiet_fit(model, rfm), *quiet_fit(spend, rfm)]


def customer_values(
    model: ModifiedBetaGeoNBD, spend: GammaGamma, rfm: pd.DataFrame, months_left: pd.Series, factors: np.ndarray
) -> pd.DataFrame:
    """`brand_clv`, and the same given that the customer buys the brand within the months they have left to do so.

    `factors` say what a unit of these models' revenue in each coming month is worth.
    """
    groups = rfm.groupby(months_left.reindex(rfm.index).clip(upper=len(factors)))
    retained = pd.concat([purchases_if_retained(model, group, int(months), factors) for months, group in groups])
    each, purchases = spend.expected_spend(rfm), model.weighted_purchases(rfm, _month_ends(len(factors)), factors)
    return pd.DataFrame({"brand_clv": each * purchases, "value_if_retained": each * retained})


def purchases_if_retained(model: ModifiedBetaGeoNBD, rfm: pd.DataFrame, months: int, factors: np.ndarray) -> pd.Series:
    """Discounted purchases, given one within `months`: all that are expected, less those that follow a silence."""
    # Who buys again is alive now, and the future of the living does not depend on recency. Moving it up to today
    # changes nothing but the chance of a purchase, which for the long silent would be too small to divide by.
    living = rfm.assign(recency_days=rfm["age_days"].where(rfm["frequency"] > 0, 0))
    ends, wait = _month_ends(len(factors)), months * DAYS_PER_MONTH
    expected, buys = model.weighted_purchases(living, ends, factors), model.p_purchase(living, wait)
    if months < len(factors):
        silent = living.assign(age_days=living["age_days"] + wait)
        expected = expected - (1 - buys) * model.weighted_purchases(silent, ends[:-months], factors[months:])
    return expected / buys


def track_record(errors: pd.Series) -> str:
    """In words, from the backtests' errors in total revenue."""
    bias = f"{abs(errors.mean()):.0%} too {'high' if errors.mean() > 0 else 'low'}"
    return (
        f"From {errors.count()} past month starts, the forecast behind brand CLV put the revenue of the next "
        f"{BACKTEST_MONTHS} months {bias} on average (from {errors.min():+.0%} to {errors.max():+.0%})."
    )


def backtest_value(history: History, demand: BrandDemand) -> Scores:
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
            by_month = np.c_[demand.factors(day, BACKTEST_MONTHS, model, spend), np.ones(BACKTEST_MONTHS)]
            purchases = model.weighted_purchases(rfm, _month_ends(BACKTEST_MONTHS), by_month)
            actual = brand_rfm(history, end)["net_revenue"].reindex(rfm.index) - rfm["net_revenue"]
            scores[pd.Timestamp(day)] = {
                name: amount_metrics("revenue", actual, spend.expected_spend(rfm) * expected)
                for name, expected in zip((PUBLISHED, PLAIN), purchases.T, strict=True)
            }
    return scores


def _month_ends(months: int) -> np.ndarray:
    return DAYS_PER_MONTH * np.arange(1, months + 1)
