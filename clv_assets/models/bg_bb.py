from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import betaln, digamma, gammaln

from clv_assets.models.histories import Histories, Parameter, at
from clv_assets.models.inputs import counts, refuse
from clv_assets.models.optimize import LOG_SHAPE_BOUNDS
from clv_assets.models.purchase_model import PurchaseModel
from clv_assets.models.value import DAYS_PER_MONTH

PERIOD_DAYS = {"year": 12 * DAYS_PER_MONTH, "month": DAYS_PER_MONTH}


class BetaGeoBetaBinomial(PurchaseModel):
    """BG/BB (Fader, Hardie and Shang, 2010): one opportunity to buy each period, such as a yearly appeal.

    Before each opportunity a customer leaves with a chance drawn from Beta(gamma, delta); if they stay, they buy with
    a chance drawn from Beta(alpha, beta). Reads `frequency` (later periods with a purchase), `recency_periods` and
    `age_periods`. Time ahead is in days as elsewhere: a period is `period_days`, and part of one counts in proportion.
    """

    name = "bg_bb"
    parameters = ("alpha", "beta", "gamma", "delta")
    settings = ("covariates", "period")
    unit = "periods"

    def __init__(self, covariates: Sequence[str] = (), period: str = "year") -> None:
        super().__init__(covariates)
        if period not in PERIOD_DAYS:
            raise ValueError(f'period = "{period}": it must be "year" or "month".')
        self.period, self.period_days = period, PERIOD_DAYS[period]

    def _read(self, rfm: pd.DataFrame) -> tuple[Histories, np.ndarray]:
        frequency, recency, _ = (counts(rfm, name) for name in ("frequency", "recency_periods", "age_periods"))
        refuse(rfm, frequency > recency, "at most one purchase counts in a period", "frequency", "recency_periods")
        return super()._read(rfm)

    def _likelihood(self, params: Sequence[Parameter], histories: Histories) -> tuple[np.ndarray, list[np.ndarray]]:
        alpha, beta, gamma, delta = params
        bought, last = histories.frequency, histories.recency
        # Up to the last purchase the customer was certainly there: bought, passed and stayed so many times.
        counted = [(alpha, bought), (beta, last - bought), (alpha + beta, last), (delta, last), (gamma + delta, last)]
        logs = [gammaln(base + count) - gammaln(base) for base, count in counted]
        slopes = [digamma(base + count) - digamma(base) for base, count in counted]
        total, _, (by_sum, by_beta, by_gamma, by_delta) = _silence(params, histories)
        return logs[0] + logs[1] - logs[2] + logs[3] - logs[4] + np.log(total), [
            alpha * (slopes[0] - slopes[2] + by_sum),
            beta * (slopes[1] - slopes[2] + by_sum + by_beta),
            gamma * (by_gamma - slopes[4]),
            delta * (slopes[3] - slopes[4] + by_delta),
        ]

    def _search_space(self, gap: float) -> tuple[list[np.ndarray], np.ndarray]:
        return [np.log([1, 1, 1, 3]), np.log([0.5, gap, 0.2, 10])], np.array([LOG_SHAPE_BOUNDS] * 4)

    def _p_alive(self, histories: Histories) -> np.ndarray:
        return next(self._alive_ahead(histories, 1))

    def _alive_ahead(self, histories: Histories, periods: float) -> Iterator[np.ndarray]:
        """The chance of still being there at each of the coming opportunities."""
        _, _, gamma, delta = params = self._individual(histories)
        total, stayed, _ = _silence(params, histories)
        alive = stayed / total
        for ahead in range(int(np.ceil(periods))):
            alive = alive * (delta + histories.age + ahead) / (gamma + delta + histories.age + ahead)
            yield alive

    def _purchases(self, histories: Histories, days: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        alpha, beta, _, _ = self._individual(histories)
        periods = days / self.period_days
        alive = np.array(list(self._alive_ahead(histories, periods.max(initial=1))))
        covered = np.clip(periods - np.arange(len(alive))[:, None], 0, 1)
        buys = alive * (alpha + histories.frequency) / (alpha + beta + histories.age)
        return buys.T @ (covered if weights is None else covered @ weights)

    def _p_at_least(self, histories: Histories, days: Parameter, purchases: int) -> np.ndarray:
        alpha, beta, _, _ = self._individual(histories)
        yes, no, periods = (
            alpha + histories.frequency,
            beta + histories.age - histories.frequency,
            days / self.period_days,
        )
        # The chance that the n-th purchase falls on each opportunity, from the n-th on, for one who stays.
        falls, total = np.exp(betaln(yes + purchases, no) - betaln(yes, no)), np.zeros(len(histories))
        for before, alive in enumerate(self._alive_ahead(histories, np.max(periods, initial=0))):
            if (passed := before + 1 - purchases) >= 0:
                total += alive * falls * np.clip(periods - before, 0, 1)
                falls *= (before + 1) / (passed + 1) * (no + passed) / (yes + no + before + 1)
        return np.minimum(total, 1)

    def _draw(self, newcomers: Histories, days: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        alpha, beta, gamma, delta = self._individual(newcomers)
        buys, leaves = rng.beta(alpha, beta, len(days)), rng.beta(gamma, delta, len(days))
        chances = np.minimum(self._in_unit(days), rng.geometric(np.maximum(leaves, 1e-15)) - 1).astype(int)
        customer = np.repeat(np.arange(len(days)), chances)
        period = np.arange(len(customer)) - np.repeat(np.cumsum(chances) - chances, chances) + 1
        bought = rng.random(len(customer)) < buys[customer]
        return customer[bought], period[bought] * self.period_days

    def _in_unit(self, days: np.ndarray) -> np.ndarray:
        return np.floor(days / self.period_days + 0.01).astype(int)  # so that 365 days is a year


def _silence(params: Sequence[Parameter], histories: Histories) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The chance of no purchase since the last, and of that together with having stayed.

    Followed by the derivatives of the first one's logarithm by alpha + beta, beta alone, gamma and delta.
    """
    silence = histories.age - histories.recency
    order = np.argsort(-silence, kind="stable")  # so that those still silent after n periods are the first rows
    alpha, beta, gamma, delta = (at(value, order) for value in params)
    last, bought = histories.recency[order], histories.frequency[order]
    start = np.array([beta + last - bought, alpha + beta + last, delta + last, gamma + delta + last])
    stayed, total = np.ones(len(order)), np.zeros(len(order))
    stayed_slopes, slopes = np.zeros((4, len(order))), np.zeros((4, len(order)))
    for period, count in enumerate(np.searchsorted(-silence[order], -np.arange(silence.max(initial=0)))):
        passes, decides, stays, risks = start[:, :count] + period
        left, running = stayed[:count] * gamma / risks, stayed_slopes[:, :count]
        running[2:] -= 1 / risks
        total[:count] += left
        slopes[:, :count] += left * running
        slopes[2, :count] += left / gamma
        stayed[:count] *= stays / risks * passes / decides
        running[0] -= 1 / decides
        running[1] += 1 / passes
        running[3] += 1 / stays
    total += stayed
    back = np.argsort(order)
    return total[back], stayed[back], ((slopes + stayed * stayed_slopes) / total)[:, back]
