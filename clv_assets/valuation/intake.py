"""The customers still to come, and their revenue by month."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from clv_assets.valuation.arrivals import Arrivals, forecast_arrivals
from clv_assets.valuation.new_customer import NewCustomer, learn_new_customer
from clv_assets.valuation.panel import Panel
from clv_assets.valuation.trend import project_counts


@dataclass(frozen=True)
class Intake:
    arrivals: Arrivals
    customer: NewCustomer
    revenue_each: np.ndarray  # [month of joining, month]: from one customer, in season
    value_spread: float  # how far, in logs, one cohort's value a customer strays from another's

    def revenue(self) -> np.ndarray:
        """[month of joining, month], from everyone whom the log has not seen yet."""
        return (self.arrivals.new + self.arrivals.unseen)[:, None] * self.revenue_each

    def log_spread(self, first: int, last: int) -> float:
        """The standard error, in logs, of the revenue of the months from `first` up to `last`."""
        by_cohort = self.revenue()[:, first:last].sum(axis=1)
        if by_cohort.sum() <= 0:
            return 0.0
        shares = by_cohort / by_cohort.sum()
        chance = np.sum(shares**2 / (self.arrivals.new + self.arrivals.unseen + 0.5))
        return float(np.sqrt(shares @ self.arrivals.log_covariance @ shares + chance + self.value_spread**2))


def forecast_intake(panel: Panel, months: int) -> Intake:
    arrivals = forecast_arrivals(panel.first_seen, panel.returns, panel.opening, months)
    season = _season(panel, months)
    customer = learn_new_customer(panel, arrivals.first_true_cohort, season, months)
    repeat_revenue = by_cohort(customer.repeat_order * customer.repeats_by_calendar()) * season[len(panel) :]
    revenue_each = customer.first_order * np.eye(months) + repeat_revenue
    return Intake(arrivals, customer, revenue_each, _value_spread(panel, arrivals.first_true_cohort))


def by_cohort(by_age: np.ndarray) -> np.ndarray:
    """A series by age, laid out as [month of joining, month]."""
    return np.triu(linalg.toeplitz(by_age))


def _season(panel: Panel, months: int) -> np.ndarray:
    """The season of all purchases, which the start of the log does not distort, for each month past and ahead."""
    if len(panel) <= 13:
        return np.ones(len(panel) + months)
    season = project_counts((panel.first_seen + panel.repeats.sum(axis=0))[1:], months).season
    return np.r_[season[11], season]


def _value_spread(panel: Panel, first_cohort: int) -> float:
    size, sales = panel.first_seen[first_cohort:][-12:], panel.first_sales[first_cohort:][-12:]
    logs = np.log(sales[sales > 0] / size[sales > 0])
    deviations = logs - logs.mean() if len(logs) else logs
    return float(np.sqrt((deviations @ deviations + 2 * 0.2**2) / (len(logs) + 1)))  # 20% until cohorts say otherwise
