"""Today's candidates, fitted once for the two assets that need them."""

from copy import copy
from pathlib import Path

from clv_assets.core.sklearn_model import SklearnModel
from clv_assets.core.store import Store
from clv_assets.forecasts.candidates import Fitted
from clv_assets.forecasts.forecasting import Forecasting


def store_candidates(forecasting: Forecasting, store: Store) -> Path:
    as_of, months = forecasting.snapshots.as_of, store.project.value.horizon_months

    def fill(folder: Path) -> None:
        needed = copy(forecasting.candidates(as_of, months))
        needed.purchase_models, needed.training = {}, {}
        SklearnModel(needed, [], "").save(folder / "fitted")

    cache = store.cache("today")
    entry = cache.entry((*forecasting.key(as_of), months), fill)
    cache.drop_unused()
    return entry / "fitted"


def stored_candidates(forecasting: Forecasting, store: Store) -> Fitted:
    return SklearnModel.load(store_candidates(forecasting, store)).estimator
