"""Weights for the candidates from their track record, and the coherent paths that a blend gives each customer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import brentq, nnls
from scipy.special import expit

from clv_assets.forecasts.candidates import SEASONAL, Outlook
from clv_assets.forecasts.dates import HORIZONS

TRUSTED = (SEASONAL, "logistic", "boosted_trees")  # They start with equal weights, and the others with none.
PRIOR_STRENGTH, SMALLEST_WEIGHT = 100.0, 0.05
# What the learners see in a customer now halves in weight every so many months ahead.
HALF_LIFE_MONTHS = 3


def track_record(log_odds: pd.DataFrame, bought: np.ndarray) -> pd.DataFrame:
    """One month's evidence: to second order, a blend with weights w had the log loss w'Rw / 2, plus a constant."""
    centre = log_odds[[name for name in TRUSTED if name in log_odds]].mean(axis=1).to_numpy()
    chance = expit(centre)
    curvature = chance * (1 - chance)
    departures = log_odds.to_numpy() - centre[:, None]
    # The level is set by demand, so a candidate gains nothing by getting it right.
    departures -= curvature @ departures / curvature.sum()
    slope = (chance - bought) @ departures
    record = departures.T @ (departures * curvature[:, None]) + slope + slope[:, None]
    return pd.DataFrame(record, log_odds.columns, log_odds.columns)


def learn_weights(names: Sequence[str], records: Sequence[pd.DataFrame]) -> dict[str, float]:
    """The weights, none negative and adding up to 1, that would have done best, shrunk towards the starting ones."""
    prior = np.isin(names, TRUSTED) / np.isin(names, TRUSTED).sum()
    curvature, pull = PRIOR_STRENGTH * np.eye(len(names)), PRIOR_STRENGTH * prior
    for record in records:
        # A candidate that was missing on a date counts as having said what the baseline did.
        present = [name if name in record else SEASONAL for name in names]
        curvature += record.loc[present, present].to_numpy()
    # Adding a constant changes nothing where the weights add up to 1, and a large one holds them to that.
    stiffness = 1e4 * np.abs(curvature).max()
    root = np.linalg.cholesky(curvature + stiffness)
    weights = nnls(root.T, np.linalg.solve(root, pull + stiffness))[0].round(3)
    weights[weights < SMALLEST_WEIGHT] = 0
    return {name: float(weight / weights.sum()) for name, weight in zip(names, weights, strict=True) if weight}


@dataclass(frozen=True)
class Paths:
    purchases: np.ndarray  # By customer and month.
    revenue: np.ndarray
    chances: dict[int, np.ndarray]  # Of a purchase within each horizon.


@dataclass(frozen=True)
class Blend:
    """The learners say who buys. Demand says how much is bought in all, and `calibrated` holds the sums to that."""

    weights: Mapping[str, float]
    monthly_orders: np.ndarray
    shift: float = 0.0
    order_scale: np.ndarray | float = 1.0
    value_scale: np.ndarray | float = 1.0

    @classmethod
    def plain(cls, weights: Mapping[str, float], outlook: Outlook) -> Self:
        return cls(weights, np.maximum(outlook.purchases.sum(axis=0), 1e-300))

    def calibrated(self, outlook: Outlook, value_factor: np.ndarray) -> Self:
        odds, orders = self._log_odds(outlook), self.monthly_orders

        def surplus(shift: float) -> float:
            return expit(odds + shift) @ (1 + outlook.further * np.exp(shift)) - orders[0]

        blend = replace(self, shift=brentq(surplus, -30, 30, xtol=1e-13) if surplus(-30) < 0 else -30.0)
        paths = blend.paths(outlook)
        order_scale = np.concat([[1], orders[1:] / np.maximum(paths.purchases[:, 1:].sum(axis=0), 1e-300)])
        revenue = outlook.order_value @ outlook.purchases * value_factor
        value_scale = revenue / np.maximum(paths.revenue.sum(axis=0) * order_scale, 1e-300)
        return replace(blend, order_scale=order_scale, value_scale=value_scale)

    def paths(self, outlook: Outlook) -> Paths:
        base = outlook.purchases
        soon = expit(self._log_odds(outlook) + self.shift)
        first = soon * (1 + outlook.further * np.exp(self.shift))
        # Less than the baseline is carried on as a share, and more as an amount: a customer whom the baseline has
        # written off may be thousands of times likelier to buy than it says.
        fade = 0.5 ** (np.arange(base.shape[1]) / HALF_LIFE_MONTHS)
        shortfall = np.maximum(1 - first / np.maximum(base[:, 0], 1e-300), 0)
        purchases = base * (1 - np.outer(shortfall, fade))
        purchases += np.outer(np.maximum(first - base[:, 0], 0), fade * self.monthly_orders / self.monthly_orders[0])
        purchases *= self.order_scale
        purchases[:, 0] = first

        chances, reached = {1: soon}, soon
        for months in list(outlook.chances)[1:]:
            later, plain_later = purchases[:, 1:months].sum(axis=1), base[:, 1:months].sum(axis=1)
            # The baseline's chance of a first purchase after the first month, with its odds moved as the count was.
            gain, rest = np.maximum(outlook.chances[months] - outlook.chances[1], 0), 1 - outlook.chances[months]
            gain = (gain + 1e-5) * later / (plain_later + 1e-5)
            chance = soon + np.minimum((1 - soon) * gain / (gain + rest + 1e-12), later)
            chances[months] = np.maximum(reached, chance)
            # CLV's own horizon is a setting, and must not move the others.
            reached = chances[months] if months in HORIZONS else reached
        value = outlook.order_value * outlook.value_tilt
        return Paths(purchases, purchases * value[:, None] * self.value_scale, chances)

    def _log_odds(self, outlook: Outlook) -> np.ndarray:
        return np.asarray(sum(weight * outlook.log_odds[name] for name, weight in self.weights.items()))
