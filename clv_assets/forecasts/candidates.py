"""Every model that a date can fit from the rows before it."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from clv_assets.core.settings.forecast import Forecast
from clv_assets.forecasts.attrition import usual_attrition
from clv_assets.forecasts.baseline import BG_BB, PURCHASE_MODELS, Baseline, choose_baseline, table_for, too_little
from clv_assets.forecasts.dates import HORIZONS, days_ahead
from clv_assets.forecasts.demand import Demand, learn_demand, no_demand
from clv_assets.forecasts.encoding import Encoding, with_demand
from clv_assets.forecasts.learners import CLASSIFIERS, Classifier, Regression
from clv_assets.forecasts.lessons import Lessons, further_purchases, log_odds
from clv_assets.forecasts.season import learn_season
from clv_assets.forecasts.snapshots import Snapshots
from clv_assets.forecasts.survival import Cox, DiscreteSurvival, KaplanMeier
from clv_assets.models import BetaGeoBetaBinomial, GammaGamma, NotEnoughData
from clv_assets.models.value import DAYS_PER_MONTH

SEASONAL = "seasonal"  # The baseline, scaled by demand.
Learner = Classifier | Cox | DiscreteSurvival
T = TypeVar("T")


@dataclass(frozen=True)
class Outlook:
    """What the candidates say of some customers, before they are blended."""

    plain: np.ndarray  # The baseline's purchases, by customer and month.
    purchases: np.ndarray  # The same, scaled by demand.
    chances: dict[int, np.ndarray]  # Of a purchase within each horizon, scaled by demand.
    order_value: np.ndarray
    features: pd.DataFrame
    log_odds: dict[str, np.ndarray]  # Of a purchase in the first month, by candidate.
    further: np.ndarray  # Purchases after that one in the first month, by the regression.
    value_tilt: np.ndarray  # The regression's factor on `order_value`.


@dataclass(frozen=True)
class Candidates:
    """The models that a published forecast is made of."""

    days: np.ndarray  # To the end of each month ahead.
    encoding: Encoding
    baseline: Baseline
    demand: Demand
    busy_days: dict[int, float]  # For each horizon, how many ordinary days' demand it holds.
    learners: dict[str, Learner]
    regression: Regression | None

    def outlook(self, customers: pd.DataFrame, learners: Iterable[str]) -> Outlook:
        customers = self.encoding.with_covariates(customers)
        plain = monthly_purchases(self.baseline, customers, self.days)
        purchases = plain * self.demand.orders.factor
        chances = {months: self.baseline.p_purchase(customers, days) for months, days in self.busy_days.items()}
        features, odds = (
            with_demand(self.encoding.matrix(customers), self.demand.orders.factor[0]),
            {SEASONAL: log_odds(chances[1])},
        )
        for name in set(learners) - {SEASONAL}:
            odds[name] = self.learners[name].log_odds(features, odds[SEASONAL], self.days[0])
        more, value_tilt = self.regression.factors(features) if self.regression else np.ones((2, len(customers)))
        further = more * further_purchases(purchases[:, 0], chances[1])
        value = self.baseline.order_value(customers)
        return Outlook(plain, purchases, chances, value, features, odds, further, value_tilt)


@dataclass
class Fitted:
    """A date's candidates, with the models that are only backtested and the reasons for those left out."""

    candidates: Candidates = field(init=False)
    purchase_models: dict[str, Any] = field(default_factory=dict)
    kaplan_meier: KaplanMeier | None = None
    simple_because: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    training: dict[str, pd.DataFrame] = field(default_factory=dict)

    def attempt(self, name: str, fit: Callable[[], T]) -> T | None:
        """One candidate's failure must not cost the user their forecast."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return fit()
        except NotEnoughData as error:
            self.left_out[name] = str(error).rstrip(".")
        except Exception as error:
            self.left_out[name] = f"its fit failed ({type(error).__name__}: {' '.join(str(error).split())[:200]})"
        return None


def monthly_purchases(baseline: Baseline, customers: pd.DataFrame, days: np.ndarray) -> np.ndarray:
    # The first year is worked out apart, so that its digits do not depend on how far CLV looks.
    parts = [baseline.cumulative_purchases(customers, part) for part in np.split(days, [12]) if len(part)]
    return np.maximum(np.diff(np.hstack(parts), prepend=0), 0)


def fit_candidates(snapshots: Snapshots, day: date, settings: Forecast, clv_months: int = 12) -> Fitted:
    fitted, snapshot, records = Fitted(), snapshots.on(day), snapshots.records
    encoding = Encoding.learn(snapshot.customers, records.covariate_names, snapshot.signals)
    customers = encoding.with_covariates(snapshot.customers)
    baseline = _fit_baseline(fitted, customers, encoding, snapshots, day, settings)
    days = days_ahead(day, max(clv_months, *HORIZONS))
    plain = monthly_purchases(baseline, customers, days)
    orders, revenue = plain.sum(axis=0), baseline.order_value(customers) @ plain

    lessons, demand = Lessons(snapshots, day, baseline, encoding), None
    if lessons.starts and settings.adjust_demand and not fitted.simple_because:
        demand = fitted.attempt(SEASONAL, partial(_fit_demand, snapshots, day, lessons.days(), orders, revenue))
    demand = demand or no_demand(len(days))
    busy = np.cumsum(orders * demand.orders.factor) / np.maximum(np.cumsum(orders), 1e-300)
    busy_days = {months: float((days * busy)[months - 1]) for months in sorted({*HORIZONS, clv_months})}

    learners = _fit_learners(fitted, lessons, settings)
    regression = learners.pop("regression", None)
    fitted.kaplan_meier = fitted.attempt("kaplan_meier", lambda: KaplanMeier.learn(snapshots.sample(day).waits(day)))
    fitted.candidates = Candidates(days, encoding, baseline, demand, busy_days, learners, regression)
    return fitted


def _fit_baseline(
    fitted: Fitted, customers: pd.DataFrame, encoding: Encoding, snapshots: Snapshots, day: date, settings: Forecast
) -> Baseline:
    covariates, records = encoding.covariate_labels, snapshots.records
    fits: dict[str, Callable[[], Any]] = {
        name: partial(model(covariates).fit, customers) for name, model in PURCHASE_MODELS.items()
    }
    if records.period:
        fits[BG_BB] = partial(BetaGeoBetaBinomial(covariates, records.period).fit, table_for(BG_BB, customers))
    fitted.purchase_models = {name: model for name, fit in fits.items() if (model := fitted.attempt(name, fit))}
    fitted.simple_because = too_little(customers, (day - snapshots.first_day).days)
    if not fitted.simple_because and not set(settings.purchase_models) & set(fitted.purchase_models):
        fitted.simple_because = "no purchase model could be fitted"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        spend = GammaGamma(first_orders=True).fit(customers) if records.history.has_amounts else None
    allowed = [] if fitted.simple_because else settings.purchase_models
    return choose_baseline(customers, fitted.purchase_models, allowed, spend)


def _fit_demand(snapshots: Snapshots, day: date, past: pd.DataFrame, orders: np.ndarray, revenue: np.ndarray) -> Demand:
    customers = snapshots.on(day).customers
    newcomers = int((customers.age_days < 91).sum())
    season = learn_season(snapshots.business_sales, day, newcomers / (newcomers + past.purchases.tail(91).sum() + 1))
    demand = learn_demand(past, orders, revenue, season, snapshots.first_day, day)
    pace = orders / np.diff(days_ahead(day, len(orders)), prepend=0)
    months = (day - snapshots.first_day).days / DAYS_PER_MONTH
    return demand.with_orders_times(usual_attrition(pace, months, customers.frequency.to_numpy()))


def _fit_learners(fitted: Fitted, lessons: Lessons, settings: Forecast) -> dict[str, Any]:
    months, waits = lessons.months(), lessons.waits()
    ways: dict[str, tuple[Callable[[Any], Any], Any]] = {
        **{name: (partial(Classifier.learn, name), months) for name in CLASSIFIERS},
        "regression": (Regression.learn, months),
        "cox": (Cox.learn, waits),
        "discrete_survival": (DiscreteSurvival.learn, waits),
    }
    learners: dict[str, Any] = {}
    for name in settings.learners:
        learn, rows = ways[name]
        if rows is None:
            fitted.left_out[name] = "there is no earlier month to learn from"
        elif learner := fitted.attempt(name, partial(learn, rows)):
            learners[name], fitted.training[name] = learner, rows.features
    return learners
