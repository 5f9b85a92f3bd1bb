"""The purchase and spend models that a forecast starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clv_assets.models import BetaGeoNBD, GammaGamma, ModifiedBetaGeoCNBD, ModifiedBetaGeoNBD, ParetoNBD
from clv_assets.models.purchase_model import PurchaseModel

PURCHASE_MODELS: dict[str, type[PurchaseModel]] = {
    model.name: model for model in (BetaGeoNBD, ModifiedBetaGeoNBD, ModifiedBetaGeoCNBD, ParetoNBD)
}
SIMPLE = "simple_rate"
FEWEST_REPEAT_BUYERS, FEWEST_DAYS = 10, 59
# Models share the forecast as if judged on this many purchases: thousands would let a tiny edge win outright.
PURCHASES_OF_EVIDENCE, SMALLEST_SHARE = 100, 0.15


@dataclass
class Baseline:
    """A weighted mean of purchase models, and what each purchase is worth: 1 where there are no amounts."""

    models: dict[str, PurchaseModel]
    weights: dict[str, float]
    spend: GammaGamma | None

    def cumulative_purchases(self, customers: pd.DataFrame, days: np.ndarray) -> np.ndarray:
        parts = (
            weight * self.models[name].cumulative_purchases(customers, days) for name, weight in self.weights.items()
        )
        return np.asarray(sum(parts))

    def p_purchase(self, customers: pd.DataFrame, days: float) -> np.ndarray:
        """All models count alike here: one for regular buyers is far too sure of itself about those who are not."""
        return np.mean([model.p_purchase(customers, days).to_numpy() for model in self.models.values()], axis=0)

    def p_alive(self, customers: pd.DataFrame) -> np.ndarray:
        """Not from BG/NBD, which holds that nobody leaves before their second purchase."""
        name = max(self.models, key=lambda name: (name != BetaGeoNBD.name, self.weights.get(name, 0)))
        return self.models[name].p_alive(customers).to_numpy()

    def order_value(self, customers: pd.DataFrame) -> np.ndarray:
        return self.spend.expected_spend(customers).to_numpy() if self.spend else np.ones(len(customers))

    @property
    def order_value_variation(self) -> float:
        """The squared coefficient of variation of one customer's order values."""
        return 1 / self.spend.params_["p"] if self.spend else 0.0

    def __getstate__(self) -> dict[str, Any]:
        models = {name: [model.name, model.to_json()] for name, model in self.models.items()}
        return {"models": models, "weights": self.weights, "spend": self.spend and self.spend.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.models = {name: PURCHASE_MODELS[kind].from_json(text) for name, (kind, text) in state["models"].items()}
        self.weights, self.spend = state["weights"], state["spend"] and GammaGamma.from_json(state["spend"])


def too_little(customers: pd.DataFrame, history_days: int) -> str | None:
    """Why dropout cannot be learnt from these customers, if it cannot."""
    if (repeat_buyers := int((customers.frequency > 0).sum())) < FEWEST_REPEAT_BUYERS:
        return f"only {repeat_buyers} customers have bought again, and a fitted model needs {FEWEST_REPEAT_BUYERS}"
    if history_days < FEWEST_DAYS:
        return f"the history covers {history_days} days, and a fitted model needs two months"
    return None


def choose_baseline(
    customers: pd.DataFrame, fitted: dict[str, PurchaseModel], allowed: Sequence[str], spend: GammaGamma | None
) -> Baseline:
    """The allowed models, weighted by their likelihood per purchase; or, with none, the simple model."""
    models = {name: fitted[name] for name in allowed if name in fitted}
    if not models:
        return Baseline({SIMPLE: simple_model(customers)}, {SIMPLE: 1.0}, spend)
    fit = pd.Series({name: model.log_likelihood_ for name, model in models.items()})
    shares = np.exp((fit - fit.max()) * min(1, PURCHASES_OF_EVIDENCE / customers.frequency.sum()))
    shares = shares[shares >= SMALLEST_SHARE * shares.sum()]
    return Baseline(models, (shares / shares.sum()).to_dict(), spend)


def simple_model(customers: pd.DataFrame) -> ParetoNBD:
    """Learns one number, the purchase rate. It assumes that rates vary widely and that half leave within a year."""
    half_life = 365.0
    days_alive = max(half_life * np.log1p(customers.age_days / half_life).sum(), 1.0)
    # Half a purchase is added, so that a base in which nobody has come back yet is not worth nothing.
    return ParetoNBD.from_params(r=1, alpha=days_alive / (customers.frequency.sum() + 0.5), s=1, beta=half_life)
