"""Cox's partial likelihood with Efron's handling of ties, in time linear in the subscribers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clv_assets.models.subscriptions.periods import Periods


class Evaluation(NamedTuple):
    value: float
    residuals: np.ndarray  # Schoenfeld's, summed within each period. Their sum is the gradient.
    information: np.ndarray


def evaluate(coefficients: np.ndarray, terms: np.ndarray, periods: Periods) -> Evaluation:
    score = np.clip(terms @ coefficients, -30, 30)
    risk, leavers = np.exp(score), periods.leavers()
    size = len(leavers)

    def by_period(total: Callable[[np.ndarray], np.ndarray], columns: np.ndarray) -> np.ndarray:
        return np.array([total(column) for column in columns.T]).reshape(-1, size).T

    weighted = terms * risk[:, None]
    at_risk, gone = by_period(periods.at_risk, weighted), by_period(periods.leavers, weighted)
    # The k-th of a period's d leavers faces a risk set from which k/d of each of them has gone.
    when = np.repeat(np.arange(size), leavers)
    share = (np.arange(len(when)) - (np.cumsum(leavers) - leavers)[when]) / leavers[when]
    faced = np.maximum(periods.at_risk(risk)[when] - share * periods.leavers(risk)[when], 1e-300)
    first = [np.bincount(when, share**power / faced, size) for power in range(2)]
    second = [np.bincount(when, share**power / faced**2, size) for power in range(3)]
    hazard = np.cumsum(first[0])
    expected = hazard[periods.last] - hazard[periods.entered] - periods.left * first[1][periods.last]
    mixed = at_risk.T * second[1] @ gone
    means = at_risk.T * second[0] @ at_risk - mixed - mixed.T + gone.T * second[2] @ gone
    weighted *= expected[:, None]
    residuals = by_period(periods.leavers, terms) - at_risk * first[0][:, None] + gone * first[1][:, None]
    return Evaluation(float(score[periods.left].sum() - np.log(faced).sum()), residuals, weighted.T @ terms - means)


def climb(terms: np.ndarray, periods: Periods, penalty: np.ndarray) -> tuple[np.ndarray, Evaluation, float, bool]:
    """Newton's method with a ridge. Gives the coefficients, the fit there, its gain over none, and convergence."""
    point = np.zeros(terms.shape[1])
    here = start = evaluate(point, terms, periods)
    for _ in range(50):
        gradient = here.residuals.sum(axis=0) - penalty * point
        step = np.linalg.solve(here.information + np.diag(penalty), gradient)
        if gradient @ step < 1e-8:
            return point, here, here.value - start.value, True
        height = here.value - penalty @ point**2 / 2
        for shrink in 0.25 ** np.arange(8):
            here = evaluate(trial := point + shrink * step, terms, periods)
            if here.value - penalty @ trial**2 / 2 > height - 1e-6:
                break
        point = trial
    return point, here, here.value - start.value, False
