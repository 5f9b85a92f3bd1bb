"""The observed survival curve, month by month, and whether groups differ in it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from clv_assets.models.estimator import Z_95
from clv_assets.models.subscriptions.periods import Periods


class LogRank(NamedTuple):
    chi_square: float
    degrees_of_freedom: int
    p_value: float


def kaplan_meier(subscribers: pd.DataFrame) -> pd.DataFrame:
    """`survival`, its 95% interval and `at_risk`, by `months` from 0 to the last observed tenure and no further."""
    return survival_curve(Periods.of(subscribers))


def log_rank_test(subscribers: pd.DataFrame, by: str) -> LogRank:
    """Whether survival differs between the values of a column."""
    periods, (codes, levels) = Periods.of(subscribers), pd.factorize(subscribers[by], use_na_sentinel=False)
    return log_rank([periods.take(codes == code) for code in range(len(levels))])


def survival_curve(periods: Periods) -> pd.DataFrame:
    at_risk, leavers = periods.at_risk(), periods.leavers()
    survival = np.cumprod(1 - leavers / np.maximum(at_risk, 1))
    # Greenwood's variance on the log-log scale, which keeps the interval between 0 and 1.
    variance = np.cumsum(leavers / np.maximum(at_risk * (at_risk - leavers), 1))
    inside = (survival > 0) & (survival < 1)
    reach = np.exp(Z_95 * np.sqrt(variance) / -np.log(np.where(inside, survival, 0.5)))
    at_risk[0] = (periods.entered == 0).sum()
    curve = {"survival": survival, "ci_low": survival**reach, "ci_high": survival ** (1 / reach), "at_risk": at_risk}
    return pd.DataFrame(curve).rename_axis("months")


def log_rank(groups: list[Periods]) -> LogRank:
    size = max(group.last.max(initial=0) for group in groups) + 1
    at_risk = np.array([group.at_risk(size=size) for group in groups])
    leavers = np.array([group.leavers(size=size) for group in groups])
    everyone, left = at_risk.sum(axis=0), leavers.sum(axis=0)
    share = at_risk / np.maximum(everyone, 1)
    excess = (leavers - share * left).sum(axis=1)
    spread = left * (everyone - left) / np.maximum(everyone - 1, 1)
    covariance = np.diag(share @ spread) - share * spread @ share.T
    freedom = int(np.linalg.matrix_rank(covariance, rtol=1e-10, hermitian=True))
    statistic = float(excess @ np.linalg.pinv(covariance, rtol=1e-10, hermitian=True) @ excess)
    return LogRank(statistic, freedom, float(chdtrc(freedom, statistic)) if freedom else 1.0)
