"""The formulas that BG/NBD, MBG/NBD and MBG/CNBD-k share.

A customer passes through stages at a rate drawn from Gamma(r, alpha) and buys at every k-th. After each purchase they
drop out with a chance drawn from Beta(a, b). The models differ in k, and in whether the first purchase counts.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.special import betainc, digamma, gammaln

from clv_assets.models.beta_geo_forecast import purchases_while_alive
from clv_assets.models.histories import Histories, Parameter, at, distinct_rows
from clv_assets.models.optimize import LOG_SCALE_BOUNDS, LOG_SHAPE_BOUNDS
from clv_assets.models.purchase_model import PurchaseModel
from clv_assets.models.simulation import purchase_times


class BetaGeoFamily(PurchaseModel):
    parameters = ("r", "alpha", "a", "b")
    drops_out_at_first: ClassVar[bool]
    k_ = 1

    def _states(self, params: Sequence[Parameter], histories: Histories) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The chances of being alive with 0 to k - 1 stages passed, and of being gone; and the log of the divisor."""
        r, alpha, a, b = params
        shape, silence = r + self.k_ * histories.frequency, histories.age - histories.recency
        risks = histories.frequency + self.drops_out_at_first
        # In logs: for a daily buyer both terms overflow long before their ratio does.
        gone = np.log(a / (b + np.maximum(risks - 1, 0))) + shape * np.log1p(silence / (alpha + histories.recency))
        gone[risks == 0] = -np.inf
        odds = [np.zeros(len(histories))]
        with np.errstate(divide="ignore"):
            for stage in range(1, self.k_):
                odds.append(odds[-1] + np.log((shape + stage - 1) / stage * silence / (alpha + histories.age)))
        states = np.array([*odds, gone])
        largest = states.max(axis=0)
        np.exp(states - largest, out=states)
        total = states.sum(axis=0)
        states /= total
        return states[:-1], states[-1], largest + np.log(total)

    def _likelihood(self, params: Sequence[Parameter], histories: Histories) -> tuple[np.ndarray, list[np.ndarray]]:
        r, alpha, a, b = params
        k, first, rising = self.k_, int(self.drops_out_at_first), histories.rising
        alive, gone, log_total = self._states(params, histories)
        stages, to_end, to_last = k * histories.frequency, alpha + histories.age, alpha + histories.recency
        shape, log_to_end = r + stages, np.log(to_end)
        exposure = np.log(alpha) - log_to_end
        values = rising(gammaln, r, k) + r * exposure - stages * log_to_end + log_total
        values += rising(gammaln, b, plus=first) - rising(gammaln, a + b, plus=first)

        by_r = rising(digamma, r, k) + exposure + gone * (log_to_end - np.log(to_last))
        by_alpha = r / alpha - shape * ((1 - gone) / to_end + gone / to_last)
        for stage in range(1, k):
            reached = alive[stage:].sum(axis=0)
            by_r += reached / (shape + stage - 1)
            by_alpha -= reached / to_end
        by_both = rising(digamma, a + b, plus=first)
        by_b = rising(digamma, b, plus=first) - by_both - gone / (b + np.maximum(histories.frequency + first - 1, 0))
        return values, [r * by_r, alpha * by_alpha, gone - a * by_both, b * by_b]

    def _search_space(self, gap: float) -> tuple[list[np.ndarray], np.ndarray]:
        # The likelihood can have a second peak where a few leave at once and the rest stay, which the last start finds.
        starts = [np.log([r, gap / self.k_ / 2, a, b]) for r, a, b in [(1, 1, 3), (0.5, 0.2, 10), (1, 0.01, 0.05)]]
        return starts, np.array([LOG_SHAPE_BOUNDS, np.log(gap) + LOG_SCALE_BOUNDS, LOG_SHAPE_BOUNDS, LOG_SHAPE_BOUNDS])

    def _p_alive(self, histories: Histories) -> np.ndarray:
        return np.minimum(self._states(self._individual(histories), histories)[0].sum(axis=0), 1)

    def _purchases(self, histories: Histories, days: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        r, alpha, a, b = params = self._individual(histories)
        # Once alive, recency no longer matters, which leaves far fewer distinct rows.
        rows, place = distinct_rows(histories.frequency, b, alpha, histories.age)
        frequency, elapsed = histories.frequency[rows], at(alpha, rows) + histories.age[rows]
        survived = at(b, rows) + frequency + self.drops_out_at_first
        total = None
        for stage, chance in enumerate(self._states(params, histories)[0]):
            shape = r + self.k_ * frequency + stage
            curves = purchases_while_alive(shape, elapsed, float(a), survived, days, self.k_, stage)
            part = (curves if weights is None else curves @ weights)[place]
            np.multiply(part.T, chance, out=part.T)
            total = part if total is None else np.add(total, part, out=total)
        return np.asarray(total)

    def _p_at_least(self, histories: Histories, days: Parameter, purchases: int) -> np.ndarray:
        r, alpha, a, b = params = self._individual(histories)
        rows, place = distinct_rows(histories.frequency, b, alpha, histories.age, days)
        frequency, share = histories.frequency[rows], (days / (alpha + histories.age + days))[rows]
        survived = at(b, rows) + frequency + self.drops_out_at_first
        stays = np.prod([(survived + n) / (a + survived + n) for n in range(purchases - 1)], axis=0)
        total = np.zeros(len(histories))
        for stage, chance in enumerate(self._states(params, histories)[0]):
            gets_there = betainc(purchases * self.k_ - stage, r + self.k_ * frequency + stage, share)
            total += chance * (stays * gets_there)[place]
        return np.minimum(total, 1)

    def _draw(self, newcomers: Histories, days: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        r, alpha, a, b = self._individual(newcomers)
        stages = rng.poisson(rng.gamma(r, 1 / alpha, len(days)) * days)
        most = rng.geometric(np.maximum(rng.beta(a, b, len(days)), 1e-15)) - self.drops_out_at_first
        return purchase_times(days, stages, np.minimum(stages // self.k_, most), self.k_, rng)
