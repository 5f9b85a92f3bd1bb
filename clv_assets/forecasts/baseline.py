"""The purchase and spend models that a forecast starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import nbinom

from clv_assets.forecasts.records import PERIOD_COLUMNS
from clv_assets.models import (
    BetaGeoBetaBinomial,
    BetaGeoNBD,
    GammaGamma,
    ModifiedBetaGeoCNBD,
    ModifiedBetaGeoNBD,
    ParetoNBD,
)
from clv_assets.models.purchase_model import PurchaseModel

PURCHASE_MODELS: dict[str, type[PurchaseModel]] = {
    model.name: model for model in (BetaGeoNBD, ModifiedBetaGeoNBD, ModifiedBetaGeoCNBD, ParetoNBD)
}
SIMPLE, BG_BB = "simple_rate", BetaGeoBetaBinomial.name
FEWEST_REPEAT_BUYERS, FEWEST_DAYS = 10, 59
# Models share the forecast as if judged on this many purchases: thousands would let a tiny edge win outright.
PURCHASES_OF_EVIDENCE, SMALLEST_SHARE = 30, 0.15


@dataclass
class Baseline:
    """A weighted mean of purchase models, and what each purchase is worth: 1 where there are no amounts."""

    models: dict[str, PurchaseModel]
    weights: dict[str, float]
    spend: GammaGamma | None
    purchases_per_count: float = 1.0  # BG/BB counts periods, and some hold more than one purchase.

    def cumulative_purchases(self, customers: pd.DataFrame, days: np.ndarray) -> np.ndarray:
        parts = (
            weight * self.models[name].cumulative_purchases(table_for(name, customers), days)
            for name, weight in self.weights.items()
        )
        return self.purchases_per_count * np.asarray(sum(parts))

    def p_purchase(self, customers: pd.DataFrame, days: float) -> np.ndarray:
        """All models count alike here: one for regular buyers is far too sure of itself about those who are not."""
        return np.mean(
            [model.p_purchase(table_for(name, customers), days) for name, model in self.models.items()], axis=0
        )

    def p_alive(self, customers: pd.DataFrame) -> np.ndarray:
        """The chance of buying again within three years: no data can tell one who is slower from one who has left.

        Not from BG/NBD, which holds that nobody leaves before their second purchase.
        """
        name = max(self.models, key=lambda name: (name != BetaGeoNBD.name, self.weights.get(name, 0)))
        return self.models[name].p_purchase(table_for(name, customers), 3 * 365.25).to_numpy()

    def order_value(self, customers: pd.DataFrame) -> np.ndarray:
        return self.spend.expected_spend(customers).to_numpy() if self.spend else np.ones(len(customers))

    @property
    def order_value_variation(self) -> float:
        """The squared coefficient of variation of one customer's order values."""
        return 1 / self.spend.params_["p"] if self.spend else 0.0

    def __getstate__(self) -> dict[str, Any]:
        models = {name: [model.name, model.to_json()] for name, model in self.models.items()}
        return vars(self) | {"models": models, "spend": self.spend and self.spend.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        kinds = PURCHASE_MODELS | {BG_BB: BetaGeoBetaBinomial}
        models = {name: kinds[kind].from_json(text) for name, (kind, text) in state["models"].items()}
        vars(self).update(state, models=models, spend=state["spend"] and GammaGamma.from_json(state["spend"]))


def table_for(model: str, customers: pd.DataFrame) -> pd.DataFrame:
    """BG/BB reads whole periods. To it, someone first seen in the period under way is new."""
    if model != BG_BB:
        return customers
    periods = customers[PERIOD_COLUMNS].astype(float).fillna(0)
    return customers.assign(**periods.rename(columns={"frequency_periods": "frequency"}))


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
    """BG/BB where there are periods; else the allowed models by likelihood; and with none, the simple model."""
    if (
        allowed
        and BG_BB in fitted
        and (periods := table_for(BG_BB, customers).frequency).gt(0).sum() >= FEWEST_REPEAT_BUYERS
    ):
        # Only those who came back in a later period, whose first period is one more like the rest.
        per_period = (customers.frequency + 1)[periods > 0].sum() / (periods + 1)[periods > 0].sum()
        return Baseline({BG_BB: fitted[BG_BB]}, {BG_BB: 1.0}, spend, float(per_period))
    models = {name: fitted[name] for name in allowed if name in fitted}
    if not models:
        return Baseline({SIMPLE: simple_model(customers)}, {SIMPLE: 1.0}, spend)
    fit = pd.Series({name: model.log_likelihood_ for name, model in models.items()})
    shares = np.exp((fit - fit.max()) * min(1, PURCHASES_OF_EVIDENCE / customers.frequency.sum()))
    shares = shares[shares >= SMALLEST_SHARE * shares.sum()]
    return Baseline(models, (shares / shares.sum()).to_dict(), spend)


def simple_model(customers: pd.DataFrame) -> ParetoNBD:
    """Learns how often customers buy and how much they differ in that. It assumes that half leave within a year."""
    half_life, repeats = 365.0, customers.frequency.to_numpy()
    days_alive = half_life * np.log1p(np.maximum(customers.age_days.to_numpy(), 1) / half_life)
    # Half a purchase is added, so that a base in which nobody has come back yet is not worth nothing.
    rate = (repeats.sum() + 0.5) / days_alive.sum()
    shapes = np.logspace(-3, 1, 17)
    fits = np.array([nbinom.logpmf(repeats, r, r / (r + rate * days_alive)).sum() for r in shapes])
    r = shapes[np.argmax(fits - np.log(shapes) ** 2 / 8)]  # Held towards 1, as is usual, where the data say little.
    return ParetoNBD.from_params(r=r, alpha=r / rate, s=1, beta=half_life)
