from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import digamma, gammaln

from clv_assets.models.errors import NotEnoughData
from clv_assets.models.estimator import Estimator
from clv_assets.models.histories import distinct_rows
from clv_assets.models.inputs import counts, numbers, refuse
from clv_assets.models.optimize import LOG_SCALE_BOUNDS, LOG_SHAPE_BOUNDS, SAMPLE_ROWS, Loss, maximize

MEAN_TOLERANCE = 1.1  # the factor by which the fitted mean spend may differ from the observed one


class GammaGamma(Estimator):
    """Gamma-Gamma (Fader, Hardie and Lee, 2005): a customer's mean spend, shrunk towards everyone's.

    Reads `frequency` and `monetary_value`, the mean of the repeat purchases. With `first_orders` it reads
    `mean_purchase_value`, the mean of all of them, and so also learns from customers who bought once.
    """

    name = "gamma_gamma"
    parameters = ("p", "q", "gamma")
    settings = ("first_orders",)
    learnt = ("paying_share_", "held_mean_", "frequency_correlation_")

    paying_share_ = 1.0  # a gamma cannot be 0, so customers whose orders were all free or refunded are counted apart
    held_mean_: float | None = None  # the observed mean spend, where forecasts use it in place of the fitted one
    frequency_correlation_ = 0.0  # between number of purchases and mean spend; the model assumes none

    def __init__(self, first_orders: bool = False) -> None:
        self.first_orders = bool(first_orders)

    def fit(self, rfm: pd.DataFrame) -> Self:
        orders, spend = self._read(rfm)
        if not orders.any():
            kind = "purchase" if self.first_orders else "repeat purchase"
            raise NotEnoughData(f"None of the {len(rfm):,} customers has a {kind} with an amount to learn spend from.")
        self.customers_, self.notes_ = int(np.count_nonzero(orders)), []
        orders, spend = _sorted(orders[spend > 0], spend[spend > 0])
        self.paying_share_, self.held_mean_, self.frequency_correlation_ = len(spend) / self.customers_, None, 0.0
        if len(spend) and np.ptp(spend) > 1e-9 * spend[0]:
            self._estimate(orders, spend)
        else:  # one price: the likelihood has no maximum, and in its limit everyone spends that price
            shape = np.exp(LOG_SHAPE_BOUNDS[1])
            self._set_parameters(np.array([shape - 1, shape, spend[0] if len(spend) else 1]), np.full(3, np.nan))
            self.log_likelihood_, self.converged_ = None, True
        return self

    def expected_spend(self, rfm: pd.DataFrame) -> pd.Series:
        """The expected value of each of a customer's future purchases."""
        orders, spend = self._read(rfm)
        p, q, gamma = self.params_
        # The weight of the population's mean, p gamma / (q - 1), against p for each of a customer's own purchases.
        prior = p * gamma / self.held_mean_ if self.held_mean_ else q - 1
        if prior > 0:
            expected = p * (self.paying_share_ * gamma + orders * spend) / (p * orders + prior)
        else:  # only from_params gives this: the population has no mean to shrink towards, so use those observed
            expected = np.where(orders > 0, spend, spend[orders > 0].mean() if orders.any() else p * gamma / q)
        return pd.Series(expected, rfm.index, name="expected_spend")

    def new_customer_spend(self) -> float:
        """The expected value of a purchase by a customer of whom nothing is known."""
        unknown = pd.DataFrame({"frequency": [0], "monetary_value": np.nan, "mean_purchase_value": np.nan})
        return float(self.expected_spend(unknown).iloc[0])

    def predict(self, rfm: pd.DataFrame) -> pd.DataFrame:
        return self.expected_spend(rfm).to_frame()

    def simulate(self, rfm: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """`rfm` with `monetary_value` and `mean_purchase_value` drawn for its numbers of purchases."""
        rng, repeats, (p, q, gamma) = np.random.default_rng(seed), counts(rfm, "frequency"), self.params_
        scale = (rng.random(len(rfm)) < self.paying_share_) * gamma / np.maximum(rng.gamma(q, size=len(rfm)), 1e-100)
        first, later = rng.gamma(p, scale), rng.gamma(p * repeats, scale)
        monetary_value = later / np.where(repeats > 0, repeats, np.nan)
        return rfm.assign(monetary_value=monetary_value, mean_purchase_value=(first + later) / (repeats + 1))

    def to_lifetimes(self, rfm: pd.DataFrame | None = None) -> Any:
        """lifetimes knows neither free orders nor a held mean, so those are folded into q and v: it predicts alike."""
        fitter, (p, _, gamma) = super().to_lifetimes(rfm), self.params_
        fitter.params_["v"] *= self.paying_share_
        if self.held_mean_:
            fitter.params_["q"] = 1 + p * gamma / self.held_mean_
        return fitter

    def _read(self, rfm: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """How many purchases of known value each customer made, and their mean. Both are 0 where there is none."""
        column = "mean_purchase_value" if self.first_orders else "monetary_value"
        orders, spend = counts(rfm, "frequency") + self.first_orders, numbers(rfm, column, missing_ok=True)
        refuse(rfm, spend < 0, "a mean purchase value cannot be negative", column)
        known = (orders > 0) & ~np.isnan(spend)
        return orders * known, np.where(known, spend, 0)

    def _estimate(self, orders: np.ndarray, spend: np.ndarray) -> None:
        mean, size, typical = spend.mean(), len(spend), np.log(spend).mean()
        stride = size // SAMPLE_ROWS
        loss, sample = spend_loss(orders, spend), spend_loss(orders[::stride], spend[::stride]) if stride > 1 else None
        starts = [np.array([np.log(p), np.log(q), typical + np.log(q / p)]) for p, q in [(2, 4), (10, 1.5)]]
        bounds = np.array([LOG_SHAPE_BOUNDS, LOG_SHAPE_BOUNDS, typical + LOG_SCALE_BOUNDS])
        optimum = maximize(loss, starts, bounds, size, sample)
        p, q, gamma = estimates = np.exp(optimum.point)
        if q <= 1 or abs(np.log(p * gamma / (q - 1) / mean)) > np.log(MEAN_TOLERANCE):
            self.held_mean_ = float(mean)
            self._note(
                f"The best-fitting spend curve (q = {q:.3g}) misses the observed mean of {mean:,.2f} by over 10%, as "
                "happens when a few customers spend far more than the rest. Forecasts are held to that mean."
            )
        self._set_parameters(estimates, estimates * np.sqrt(np.diag(optimum.covariance)))
        self.log_likelihood_, self.converged_ = float(optimum.log_likelihood), optimum.converged
        self.frequency_correlation_ = float(np.corrcoef(orders, spend)[0, 1]) if np.ptp(orders) else 0.0


def spend_loss(orders: np.ndarray, spend: np.ndarray) -> Loss:
    """The loss at (log p, log q, log gamma)."""
    rows, place = distinct_rows(orders)
    levels, share = orders[rows], np.bincount(place) / len(orders)
    total, mean_log_spend = orders * spend, np.log(spend).mean()
    per_customer = orders / len(orders)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        p, q, gamma = np.exp(point)
        ratio = gamma / total
        # Each customer's share of total / (gamma + total), and of the rest, in forms that keep their digits.
        own, prior = per_customer @ np.log1p(ratio), np.log1p(1 / ratio).mean()
        fraction = ratio / (1 + ratio)
        shape = p * levels
        value = share @ (gammaln(shape + q) - gammaln(shape)) - gammaln(q) - p * own - q * prior - mean_log_spend
        by_p = p * (share @ (levels * (digamma(shape + q) - digamma(shape))) - own)
        by_q = q * (share @ digamma(shape + q) - digamma(q) - prior)
        by_gamma = q * (1 - fraction.mean()) - p * (per_customer @ fraction)
        return float(-value), -np.array([by_p, by_q, by_gamma])

    return loss


def _sorted(orders: np.ndarray, spend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By spend, then orders, so that sums do not depend on the order of the rows."""
    levels, rank = np.unique(spend, return_inverse=True)
    span = int(orders.max(initial=0)) + 1
    rank, orders = np.divmod(np.sort(rank * span + orders.astype(np.int64)), span)
    return orders.astype(float), levels[rank]
