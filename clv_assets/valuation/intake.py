"""The customers still to come, and their revenue by month."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from scipy import linalg

from clv_assets.forecasts.dates import HORIZONS
from clv_assets.forecasts.season import HALVES_A_YEAR, half_months, learn_season
from clv_assets.valuation.arrivals import Arrivals, forecast_arrivals, known_arrivals
from clv_assets.valuation.new_customer import learn_new_customer
from clv_assets.valuation.panel import Panel, month_starts, months_ahead

RANGE = ["revenue", "revenue_low", "revenue_high"]
Z_80 = 1.2815515655446004
USUAL_VALUE_SPREAD = 0.2


@dataclass(frozen=True)
class Intake:
    arrivals: Arrivals
    first_order: float
    orders: np.ndarray  # of one customer, in each month from their first order, which is included
    revenue_by_age: np.ndarray  # the same in money
    revenue_each: np.ndarray  # [month of joining, month]: from one customer, in season
    value_spread: float  # how far, in logs, one cohort's value a customer strays from another's

    @property
    def first_seen(self) -> np.ndarray:
        return self.arrivals.new + self.arrivals.unseen

    def revenue(self, first: int, last: int) -> tuple[float, float, float]:
        """From everyone whom the log has not seen yet, in the months from `first` up to `last`, with an 80% range."""
        by_joining = self.first_seen * self.revenue_each[:, first:last].sum(axis=1)
        if (total := by_joining.sum()) <= 0:
            return 0.0, 0.0, 0.0
        shares = by_joining / total
        chance = np.sum(shares**2 / (self.first_seen + 0.5))
        reach = np.exp(Z_80 * np.sqrt(shares @ self.arrivals.log_covariance @ shares + chance + self.value_spread**2))
        return total, total / reach, total * reach

    def tables(self, as_of: date) -> dict[str, pd.DataFrame]:
        months = len(self.orders)
        numbers, starts = np.arange(1, months + 1), months_ahead(as_of, months)
        forecast = pd.DataFrame([self.revenue(month, month + 1) for month in range(months)], columns=RANGE).assign(
            month_number=numbers, month=starts, new_customers=self.arrivals.new, older_customers=self.arrivals.unseen
        )
        horizons = [horizon for horizon in HORIZONS if horizon <= months]
        totals = pd.DataFrame([self.revenue(0, horizon) for horizon in horizons], columns=RANGE)
        value = pd.DataFrame({"month_number": numbers, "orders": self.orders, "revenue": self.revenue_by_age})
        joined, month = np.triu_indices(months)
        each = self.revenue_each[joined, month]
        first = np.minimum(self.first_order, each) * (joined == month)
        cells = {
            "joined": joined,
            "month": month,
            "first": self.arrivals.new[joined] * first,
            "later": self.arrivals.new[joined] * (each - first),
            "older": self.arrivals.unseen[joined] * each,
        }
        return {
            "new_customer_forecast": forecast,
            "new_customer_totals": totals.assign(horizon_months=horizons),
            "new_customer_value": value.assign(first_order=self.first_order * (numbers == 1)),
            "future_revenue": pd.DataFrame(cells),
        }


def buyer_intake(panel: Panel, months: int) -> Intake:
    season = _season(panel, months)
    arrivals = forecast_arrivals(panel, season, months)
    customer = learn_new_customer(panel, arrivals.first_true_cohort, season, months)
    first, repeats = np.eye(months), customer.repeats_by_age()
    repeats_each = _by_joining(customer.repeats_by_calendar()) * season[len(panel) :]
    return Intake(
        arrivals,
        customer.first_order,
        orders=first[0] + repeats,
        revenue_by_age=customer.first_order * first[0] + customer.repeat_order * repeats,
        revenue_each=customer.first_order * first + customer.repeat_order * repeats_each,
        value_spread=_value_spread(panel, arrivals.first_true_cohort),
    )


def subscriber_intake(starts: pd.DataFrame, as_of: date | None, revenue: np.ndarray, per_month: float | None) -> Intake:
    """`starts` counts `subscribers` by their first `day`, and `revenue` is one new subscriber's, month by month."""
    months = len(revenue)
    if per_month is not None or as_of is None or starts.empty:
        arrivals = Arrivals.steady(per_month or 0.0, months)
    else:
        bounds = month_starts(starts["day"].min().date(), as_of)
        counts = np.bincount(
            bounds.searchsorted(starts["day"], side="right") - 1, starts["subscribers"], len(bounds) - 1
        )
        arrivals = known_arrivals(counts, months)
    paid = revenue / revenue[0] if revenue[0] > 0 else np.zeros(months)  # a month of a subscription is its order
    earned = (revenue + np.r_[0, revenue[:-1]]) / 2  # day by day, from the middle of the month of joining
    return Intake(arrivals, revenue[0], paid, revenue, _by_joining(earned), USUAL_VALUE_SPREAD / 2)


def _by_joining(by_age: np.ndarray) -> np.ndarray:
    """A series by age, laid out as [month of joining, month]."""
    return np.triu(linalg.toeplitz(by_age))


def _season(panel: Panel, months: int) -> np.ndarray:
    """The season of all purchases, which the start of the log does not distort, for each month past and ahead."""
    today = panel.starts[-1].date()
    bounds = panel.starts[:-1].append(months_ahead(today, months + 1))
    days = pd.date_range(bounds[0], bounds[-1], inclusive="left")
    newcomers = panel.first_seen[-3:].sum()
    season = learn_season(panel.sales, today, newcomers / (newcomers + panel.repeats[:, -3:].sum() + 1))
    factors = np.exp(season.orders)[half_months(days) % HALVES_A_YEAR]
    return pd.Series(factors).groupby(bounds.searchsorted(days, side="right")).mean().to_numpy()


def _value_spread(panel: Panel, first_cohort: int) -> float:
    size, sales = panel.first_seen[first_cohort:][-12:], panel.first_sales[first_cohort:][-12:]
    logs = np.log(sales[sales > 0] / size[sales > 0])
    deviations = logs - logs.mean() if len(logs) else logs
    return float(np.sqrt((deviations @ deviations + 2 * USUAL_VALUE_SPREAD**2) / (len(logs) + 1)))
