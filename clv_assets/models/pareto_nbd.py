from collections.abc import Sequence

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import betaincinv, betaln, digamma, gammaln

from clv_assets.models.histories import Histories, Parameter, at, distinct_rows
from clv_assets.models.optimize import LOG_SCALE_BOUNDS, LOG_SHAPE_BOUNDS
from clv_assets.models.pareto_integral import NEGLIGIBLE, decay_integrals
from clv_assets.models.purchase_model import PurchaseModel
from clv_assets.models.simulation import purchase_times

_ARRIVAL_RULE = leggauss(80)


class ParetoNBD(PurchaseModel):
    """Pareto/NBD (Schmittlein, Morrison and Colombo, 1987): purchases at random times, and dropout at any moment.

    Purchase rates follow Gamma(r, alpha) across customers, and dropout rates Gamma(s, beta).
    """

    name = "pareto_nbd"
    parameters = ("r", "alpha", "s", "beta")

    def _likelihood(self, params: Sequence[Parameter], histories: Histories) -> tuple[np.ndarray, list[np.ndarray]]:
        r, alpha, s, beta = params
        shape, silence = r + histories.frequency, histories.age - histories.recency
        buying, living = alpha + histories.recency, beta + histories.recency
        # The silence since the last purchase is explained by staying without buying, or by leaving at some time in it.
        log_a, log_b = np.log1p(silence / buying), np.log1p(silence / living)
        stayed = np.exp(-shape * log_a - s * log_b)
        left, left_log_a, left_over_a, left_log_b, left_over_b = (
            s / living * integral for integral in decay_integrals(silence, buying, shape, living, s + 1)
        )
        total = stayed + left
        log_buying, log_living = np.log(buying / alpha), np.log(living / beta)
        values = histories.rising(gammaln, r) - shape * log_buying - histories.frequency * np.log(alpha)
        values += np.log(total) - s * log_living
        return values, [
            r * (histories.rising(digamma, r) - log_buying - (stayed * log_a + left_log_a) / total),
            r - alpha * shape * (stayed / (buying + silence) + left_over_a / buying) / total,
            (left - s * (stayed * log_b + left_log_b)) / total - s * log_living,
            s - beta * (s * stayed / (living + silence) + (s + 1) * left_over_b / living) / total,
        ]

    def _search_space(self, gap: float) -> tuple[list[np.ndarray], np.ndarray]:
        starts = [np.log([r, gap / 2, s, gap * beta]) for r, s, beta in [(1, 1, 3), (0.5, 0.1, 0.5), (1, 0.02, 1e-3)]]
        return starts, np.array([LOG_SHAPE_BOUNDS, np.log(gap) + LOG_SCALE_BOUNDS] * 2)

    def _p_alive(self, histories: Histories) -> np.ndarray:
        r, alpha, s, beta = self._individual(histories)
        shape, silence = r + histories.frequency, histories.age - histories.recency
        buying, living = alpha + histories.recency, beta + histories.recency
        stayed = np.exp(-shape * np.log1p(silence / buying) - s * np.log1p(silence / living))
        return stayed / (stayed + s / living * decay_integrals(silence, buying, shape, living, s + 1)[0])

    def _purchases(self, histories: Histories, days: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        r, alpha, s, beta = self._individual(histories)
        rows, place = distinct_rows(beta, histories.age)
        living = (at(beta, rows) + histories.age[rows])[:, None]
        ahead = np.log1p(days / living)
        days_alive = living * (ahead if s == 1 else np.expm1((1 - s) * ahead) / (1 - s))
        result = (days_alive if weights is None else days_alive @ weights)[place]
        rate = self._p_alive(histories) * (r + histories.frequency) / (alpha + histories.age)
        return np.multiply(result.T, rate, out=result.T).T

    def _p_at_least(self, histories: Histories, days: Parameter, purchases: int) -> np.ndarray:
        r, alpha, s, beta = self._individual(histories)
        rows, place = distinct_rows(histories.frequency, histories.age, alpha, beta, days)
        shape, age = r + histories.frequency[rows], histories.age[rows]
        buying, living = at(alpha, rows) + age, at(beta, rows) + age
        days = at(days, rows)
        if purchases == 1:
            chance = shape / buying * decay_integrals(days, buying, shape + 1, living, s)[0]
        else:
            chance = _arrives_alive(purchases, days, shape, buying, float(s), living)
        return self._p_alive(histories) * np.minimum(chance, 1)[place]

    def _draw(self, newcomers: Histories, days: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        r, alpha, s, beta = self._individual(newcomers)
        dropout_rate = np.maximum(rng.gamma(s, 1 / beta, len(days)), 1e-100)
        window = np.minimum(days, rng.exponential(1 / dropout_rate))
        purchases = rng.poisson(rng.gamma(r, 1 / alpha, len(days)) * window)
        return purchase_times(window, purchases, purchases, 1, rng)


def _arrives_alive(
    n: int, days: Parameter, shape: np.ndarray, buying: np.ndarray, s: float, living: np.ndarray
) -> np.ndarray:
    """The chance that the n-th purchase falls within `days` and before dropout, integrated over its log time."""
    rows, place = distinct_rows(shape)
    # With t that purchase's time, t / (buying + t) is Beta(n, shape), whose far quantiles bound the integral.
    early = np.minimum(betaincinv(n, shape[rows], 1e-12), 1 - 1e-15)[place]
    late = np.maximum(betaincinv(shape[rows], n, 1e-12), 1e-100)[place]
    latest = np.minimum(buying * (1 - late) / late, living * np.expm1(min(NEGLIGIBLE / s, 100)))
    high = np.log(np.maximum(np.minimum(latest, days) / buying, 1e-300))
    low = np.minimum(np.log(early / (1 - early)), high)
    total, log_norm = np.zeros(len(shape)), betaln(n, shape)
    for node, weight in zip(*_ARRIVAL_RULE, strict=True):
        log_time = low + (high - low) * (node + 1) / 2
        time = np.exp(log_time)
        total += weight * np.exp(
            n * log_time - (n + shape) * np.log1p(time) - s * np.log1p(time * buying / living) - log_norm
        )
    return total * (high - low) / 2
