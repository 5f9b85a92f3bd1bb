"""Our fits as lifetimes' fitters, for code and plots written against that package."""

from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from clv_assets.models.estimator import Estimator

FITTERS = {
    "bg_nbd": "BetaGeoFitter",
    "mbg_nbd": "ModifiedBetaGeoFitter",
    "pareto_nbd": "ParetoNBDFitter",
    "bg_bb": "BetaGeoBetaBinomFitter",
    "gamma_gamma": "GammaGammaFitter",
}
COLUMNS = {"recency_days": "recency", "age_days": "T", "recency_periods": "recency", "age_periods": "n_periods"}


def as_fitter(model: "Estimator", rfm: pd.DataFrame | None) -> Any:
    if model.name not in FITTERS or len(model.params_) > len(model.parameters):
        raise ValueError("lifetimes has neither MBG/CNBD-k nor covariates, so it cannot hold this model.")
    import lifetimes  # slow to import, and most users never need it

    fitter = getattr(lifetimes, FITTERS[model.name])()
    summary = model.summary().rename({"gamma": "v"} if model.name == "gamma_gamma" else {}).rename_axis(None)
    fitter.params_, fitter.standard_errors_ = summary.estimate.copy(), summary.std_error
    fitter.confidence_intervals_ = pd.DataFrame({"lower 95% bound": summary.ci_low, "upper 95% bound": summary.ci_high})
    if rfm is not None:
        fitter.data = rfm.rename(columns=COLUMNS).assign(weights=1)
    if model.name != "gamma_gamma":
        fitter.predict = fitter.conditional_expected_number_of_purchases_up_to_time
        if rfm is not None:
            ages = rfm[f"age_{model.unit}"].to_numpy() * model.period_days
            fitter.generate_new_data = lambda size=1: model.simulate(size, ages[:size]).rename(columns=COLUMNS)
    return fitter
