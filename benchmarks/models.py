"""Time the estimators beside lifetimes on the same simulated customers, in one run on an idle machine.

    python benchmarks/models.py [--customers 1000000]

Times are wall-clock seconds: the best of three, or of one where that takes over five seconds.
"""

import argparse
import contextlib
import io
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import lifetimes
import numpy as np
import pandas as pd

from clv_assets import models

FITTERS = {
    models.BetaGeoNBD: lifetimes.BetaGeoFitter,
    models.ModifiedBetaGeoNBD: lifetimes.ModifiedBetaGeoFitter,
    models.ParetoNBD: lifetimes.ParetoNBDFitter,
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < 5:
        start = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):  # lifetimes prints its failures
            result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def row(step: str, table: pd.DataFrame, ours: Callable[[], Any], theirs: Callable[[], Any] | None = None) -> dict:
    """A line of the results."""
    seconds, model = timed(ours)
    line = {"step": step, "customers": len(table), "seconds": seconds}
    if theirs:
        try:
            line["lifetimes_seconds"], fitter = timed(theirs)
        except lifetimes.utils.ConvergenceError:
            return line | {"step": f"{step} (lifetimes fails)"}
        line["times_faster"] = line["lifetimes_seconds"] / seconds
        if hasattr(fitter, "params_"):
            line["largest_parameter_difference"] = np.abs(model.params_.to_numpy() / fitter.params_ - 1).max()
    return line


def purchase_fit(label: str, kind: type, rfm: pd.DataFrame) -> dict:
    theirs = partial(FITTERS[kind]().fit, rfm.frequency, rfm.recency_days, rfm.age_days)
    return row(f"{kind.name} fit{label}", rfm, partial(kind().fit, rfm), theirs)


def customers(model: Any, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """Acquired evenly over three years, and seen in whole days."""
    rfm = model.simulate(size, rng.integers(0, 1096, size))
    rfm["recency_days"] = np.ceil(rfm.recency_days)
    rfm = rfm.assign(frequency=np.minimum(rfm.frequency, rfm.recency_days), web=rng.integers(0, 2, size))
    return models.GammaGamma.from_params(p=6, q=4, gamma=16).simulate(rfm.assign(income=rng.normal(size=size)))


def compare(size: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    big = customers(models.ParetoNBD.from_params(r=0.8, alpha=32, s=0.7, beta=200), size, rng)
    tenth, repeat = big[: size // 10], big[big.frequency > 0]
    daily = customers(models.ParetoNBD.from_params(r=4, alpha=6, s=0.7, beta=500), size // 100, rng)
    regular = models.ModifiedBetaGeoCNBD.from_params(r=2, alpha=20, a=0.5, b=5, k=3)
    regulars = regular.simulate(size // 10, rng.integers(0, 1096, size // 10))
    bg_bb = models.BetaGeoBetaBinomial.from_params(alpha=1.2, beta=2, gamma=0.7, delta=5, period="month")
    donors = bg_bb.simulate(size // 10, rng.integers(1, 37, size // 10) * bg_bb.period_days)
    model, spend = models.BetaGeoNBD().fit(big), models.GammaGamma().fit(big)
    columns = big.frequency, big.recency_days, big.age_days, big.monetary_value.fillna(0)

    rows = [purchase_fit("", kind, tenth if kind is models.ParetoNBD else big) for kind in FITTERS]
    theirs = partial(lifetimes.GammaGammaFitter().fit, repeat.frequency, repeat.monetary_value)
    rows.append(row("gamma_gamma fit", big, partial(models.GammaGamma().fit, big), theirs))
    theirs = partial(spend.to_lifetimes().customer_lifetime_value, model.to_lifetimes(), *columns, 12, 0)
    rows.append(row("12-month CLV", big, partial(models.lifetime_value, model, spend, big, 12, 0), theirs))
    for kind in (models.BetaGeoNBD, models.ParetoNBD):
        rows += [purchase_fit(", small", kind, big[:1000]), purchase_fit(", daily buyers", kind, daily)]
        covariate_model = kind(covariates=["web", "income"])
        rows.append(row(f"{kind.name} fit, 2 covariates", tenth, partial(covariate_model.fit, tenth)))
        value = partial(models.lifetime_value, covariate_model, spend, tenth)
        rows.append(row(f"{kind.name} 36-month CLV, 2 covariates", tenth, value))
    rows.append(row("mbg_cnbd_k fit, finding k = 3", regulars, partial(models.ModifiedBetaGeoCNBD().fit, regulars)))
    rows.append(row("mbg_cnbd_k 36-month CLV", tenth, partial(models.lifetime_value, regular, spend, tenth)))
    theirs = partial(
        lifetimes.BetaGeoBetaBinomFitter().fit, donors.frequency, donors.recency_periods, donors.age_periods
    )
    rows.append(
        row("bg_bb fit, 36 months", donors, partial(models.BetaGeoBetaBinomial(period="month").fit, donors), theirs)
    )
    return pd.DataFrame(rows).set_index("step")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--customers", type=int, default=1_000_000)
    warnings.simplefilter("ignore")
    np.random.seed(0)  # noqa: NPY002 - lifetimes starts its Pareto/NBD fit from the global generator
    print(compare(parser.parse_args().customers).round(4).to_string(na_rep=""))
