"""Fitting an estimator for the graph, where a model that the data cannot support is reported and skipped."""

import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from clv_assets.core.domain import Returned
from clv_assets.core.fits import Fit
from clv_assets.core.sampling import lowest_md5
from clv_assets.core.sql import Query, Table
from clv_assets.models import GammaGamma, ModelWarning, ModifiedBetaGeoCNBD, NotEnoughData
from clv_assets.models.purchase_model import PurchaseModel

MOST_FITTED = 2_000_000  # More would take memory, and hardly move the estimates.


def learnt_from(rfm: Table, *columns: str, most: int = MOST_FITTED) -> pd.DataFrame:
    """These columns of everyone, or of a sample of a very large base."""
    customers = rfm if len(rfm) <= most else lowest_md5(rfm, most)
    return Query(f"SELECT {', '.join(columns)} FROM customers", customers=customers).df()


def quiet_fit(model: PurchaseModel | GammaGamma, table: pd.DataFrame) -> list[str]:
    """Fit, and return the model's reservations in place of warning of them."""
    with warnings.catch_warnings(action="ignore", category=ModelWarning):
        return model.fit(table).notes_


def tracked(model: PurchaseModel | GammaGamma, table: pd.DataFrame, remarks: Sequence[str] = ()) -> Returned:
    """The fit, if there is one, and `remarks` on it, which the diagnostics merge into the run's notes."""
    try:
        remarks = [*remarks, *quiet_fit(model, table)]
    except NotEnoughData as error:
        return {"remarks": _remarks([f"Not fitted. {error}"])}
    settings: dict[str, Any] = {name: getattr(model, name) for name in model.settings}
    parameters = model.summary()
    if isinstance(model, ModifiedBetaGeoCNBD):
        parameters.loc["k", "estimate"] = model.k_
    metrics = {"frequency_correlation": model.frequency_correlation_} if isinstance(model, GammaGamma) else {}
    fit = Fit(model, table, parameters, model.log_likelihood_, bool(model.converged_), metrics, settings)
    return {model.name: fit, "remarks": _remarks(remarks)}


def _remarks(texts: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"remark": pd.Series(texts, dtype="string")})
