"""Second opinions on today's fits. Neither stops a run."""

import contextlib
import io
import warnings

import numpy as np
import pandas as pd

from clv_assets.core.store import Store
from clv_assets.models import BetaGeoNBD, GammaGamma, NotEnoughData
from clv_assets.purchase_models.fitting import learnt_from

CROSS_CHECK_CUSTOMERS = 20_000
LARGEST_CORRELATION = 0.3


def agrees_with_lifetimes(store: Store) -> list[str]:
    """lifetimes computes the same BG/NBD likelihood at our parameters, and its own fit finds no better one."""
    if "bg_nbd" not in store["bg_nbd"]:
        return []
    everyone, model = store["rfm"].table("rfm"), store["bg_nbd"].model("bg_nbd")
    rfm = learnt_from(everyone, "frequency", "recency_days", "age_days", most=CROSS_CHECK_CUSTOMERS)
    # Both libraries warn, and lifetimes prints its failures.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        if model.covariates or len(rfm) < len(everyone):  # lifetimes has no covariates, and is slow on a large base
            try:
                model = BetaGeoNBD().fit(rfm)
            except NotEnoughData:
                return []
        return disagreements(model, rfm)


def disagreements(model: BetaGeoNBD, rfm: pd.DataFrame) -> list[str]:
    from lifetimes import BetaGeoFitter  # slow to import
    from lifetimes.utils import ConvergenceError

    *columns, weights = rfm.value_counts(["frequency", "recency_days", "age_days"]).reset_index().to_numpy().T

    def likelihood(params: pd.Series) -> float:
        return -BetaGeoFitter._negative_log_likelihood(np.log(params.to_numpy()), *columns, weights, 0) * len(rfm)

    problems, ours = [], likelihood(model.params_)
    if not abs(ours - (model.log_likelihood_ or 0)) < 0.01:
        problems.append(f"At our BG/NBD parameters lifetimes computes a log-likelihood of {ours:,.2f}")
    with contextlib.suppress(ConvergenceError, np.linalg.LinAlgError):  # Then it has no better fit to offer.
        theirs = BetaGeoFitter().fit(*columns, weights=weights).params_
        # Beyond these sizes its log-gamma differences are rounding noise, which its search then climbs.
        if theirs.max() < 1e8 and likelihood(theirs) > ours + 0.5:
            problems.append(f"lifetimes' own BG/NBD fit reaches a log-likelihood of {likelihood(theirs):,.2f}")
    advice = "Treat bg_nbd with care, and please report this."
    return [f"{problem}, against our {model.log_likelihood_:,.2f}. {advice}" for problem in problems]


def spend_is_independent_of_frequency(store: Store) -> list[str]:
    """As Gamma-Gamma assumes, frequent buyers spend about as much on a purchase as others: a correlation under 0.3."""
    return dependence(store["gamma_gamma"].model("gamma_gamma")) if "gamma_gamma" in store["gamma_gamma"] else []


def dependence(model: GammaGamma) -> list[str]:
    correlation, by_chance = model.frequency_correlation_, 3 / np.sqrt(model.customers_ or 1)
    if abs(correlation) < max(LARGEST_CORRELATION, by_chance):
        return []
    more, overstates = ("more", "overstates") if correlation > 0 else ("less", "understates")
    return [
        f"Customers who buy often spend {more} on each purchase (correlation {correlation:.2f}). The spend model "
        f"assumes no such link, so it {overstates} what rare buyers spend. If you serve two kinds of customer, such as "
        "trade and retail, run each on its own."
    ]
