"""Estimators: tables in, numbers out. Time is in days, except that the subscription models use months."""

from importlib import import_module
from typing import Any

from clv_assets.models.bg_bb import BetaGeoBetaBinomial
from clv_assets.models.bg_nbd import BetaGeoNBD
from clv_assets.models.errors import InvalidCustomer, ModelWarning, NotEnoughData, ShortHistoryWarning
from clv_assets.models.gamma_gamma import GammaGamma
from clv_assets.models.mbg_cnbd import ModifiedBetaGeoCNBD
from clv_assets.models.mbg_nbd import ModifiedBetaGeoNBD
from clv_assets.models.pareto_nbd import ParetoNBD
from clv_assets.models.value import lifetime_value

__all__ = [
    "BetaGeoBetaBinomial",
    "BetaGeoNBD",
    "GammaGamma",
    "InvalidCustomer",
    "ModelWarning",
    "ModifiedBetaGeoCNBD",
    "ModifiedBetaGeoNBD",
    "NotEnoughData",
    "ParetoNBD",
    "ShortHistoryWarning",
    "lifetime_value",
]

# Imported on first use, since some of them load scikit-learn, which takes longer than most fits.
_ON_DEMAND = {
    "ChurnClassifier": "subscriptions.classifiers",
    "ChurnPropensity": "subscriptions.propensity",
    "CoxRegression": "subscriptions",
    "Heckman": "selection",
    "ParametricTail": "subscriptions",
    "ShiftedBetaGeometric": "subscriptions",
    "SubscriberSurvival": "subscriptions",
    "clv_perpetuity": "subscriptions",
    "constant_retention": "subscriptions",
    "kaplan_meier": "subscriptions",
    "log_rank_test": "subscriptions",
    "margin_multiple": "subscriptions",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_ON_DEMAND]
