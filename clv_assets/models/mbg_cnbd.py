import copy
import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from clv_assets.models.beta_geo import BetaGeoFamily
from clv_assets.models.histories import Histories
from clv_assets.models.inputs import numbers, refuse

LARGEST_K = 12


class ModifiedBetaGeoCNBD(BetaGeoFamily):
    """MBG/CNBD-k (Reutterer, Platzer and Schröder, 2021): MBG/NBD with Erlang-k gaps, for regular buyers.

    Unless given, `k` is raised from 1 (random timing) for as long as the likelihood improves; `k_` is the one used.
    Fitting also reads `log_gap_sum`, the sum of the logarithms of the days between successive purchases.
    """

    name = "mbg_cnbd_k"
    drops_out_at_first = True
    settings = ("covariates", "k")
    learnt = ("covariate_means_", "k_")

    def __init__(self, covariates: Sequence[str] = (), k: int | None = None) -> None:
        super().__init__(covariates)
        if k is not None and k not in range(1, LARGEST_K + 1):
            raise ValueError(f"k = {k}: it must be a whole number from 1 to {LARGEST_K}, or None to choose it.")
        self.k = k and int(k)
        self.k_ = self.k or 1

    @classmethod
    def from_params(cls, **params: Any) -> Self:
        if params.get("k") is None:
            raise ValueError(f"{cls.__name__} needs k as well as {', '.join(cls.parameters)}.")
        return super().from_params(**params)

    def _estimate(self, rfm: pd.DataFrame, histories: Histories) -> np.ndarray:
        log_gaps, repeats = _total_log_gap(rfm), histories.weight @ histories.frequency
        best, best_likelihood = self, -np.inf
        for k in [self.k] if self.k else range(1, LARGEST_K + 1):
            trial = copy.copy(self)
            trial.k_ = k
            used = BetaGeoFamily._estimate(trial, rfm, histories)
            # The gaps enter through a factor free of the four parameters, which matters only for comparing k.
            likelihood = float((k - 1) * log_gaps - repeats * gammaln(k) + trial.log_likelihood_)
            if likelihood <= best_likelihood:
                break
            best, best_likelihood = trial, likelihood
        vars(self).update(vars(best), log_likelihood_=best_likelihood)
        return used


def _total_log_gap(rfm: pd.DataFrame) -> float:
    if "log_gap_sum" not in rfm:
        raise ValueError("Fitting MBG/CNBD-k needs the column log_gap_sum. Ask for it with summarize(..., gaps=True).")
    frequency, recency = numbers(rfm, "frequency"), numbers(rfm, "recency_days")
    log_gaps = numbers(rfm, "log_gap_sum", missing_ok=True)
    even_gaps = xlogy(frequency, recency / np.maximum(frequency, 1))
    rule = "no gaps, in days, that add up to that recency have that sum of logarithms"
    impossible = (frequency > 0) & ~(log_gaps <= even_gaps + 1e-4 * frequency)
    refuse(rfm, impossible, rule, "frequency", "recency_days", "log_gap_sum")
    return math.fsum(log_gaps[frequency > 0])
