"""Estimators: tables in, numbers out. Time is in days throughout."""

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
