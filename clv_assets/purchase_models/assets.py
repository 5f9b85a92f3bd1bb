"""Today's purchase and spend models, each tracked in MLflow, and their diagnostics."""

from typing import Any

import dagster as dg
import pandas as pd

from clv_assets.core.checks import Check
from clv_assets.core.domain import Domain, Returned, inputs_if, only_with
from clv_assets.core.project import Project
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Table
from clv_assets.core.store import Outputs
from clv_assets.models import (
    BetaGeoBetaBinomial,
    BetaGeoNBD,
    GammaGamma,
    ModifiedBetaGeoCNBD,
    ModifiedBetaGeoNBD,
    ParetoNBD,
)
from clv_assets.models.purchase_model import PurchaseModel
from clv_assets.purchase_models import report
from clv_assets.purchase_models.checks import agrees_with_lifetimes, spend_is_independent_of_frequency
from clv_assets.purchase_models.covariates import MISSING_COVARIATES, with_covariates
from clv_assets.purchase_models.diagnosis import Diagnosis, merged_notes
from clv_assets.purchase_models.fitting import learnt_from, tracked
from clv_assets.purchase_models.periods import period_rfm
from clv_assets.purchase_models.tables import TABLES
from clv_assets.purchases.history import History

GROUP = "purchase_models"
DESCRIPTIONS: dict[type[PurchaseModel], str] = {
    BetaGeoNBD: "BG/NBD: how often customers buy, and their chance of dropping out after each repeat purchase.",
    ModifiedBetaGeoNBD: "MBG/NBD: like BG/NBD, but a customer can also drop out after the first purchase.",
    ModifiedBetaGeoCNBD: "MBG/CNBD-k: like MBG/NBD, for purchases at regular intervals, with k chosen from the data.",
    ParetoNBD: "Pareto/NBD: how often customers buy, with dropout possible at any moment.",
}


def _customers(inputs: dict[str, Outputs]) -> Table | None:
    return inputs["customers"].table("customers") if "customers" in inputs else None


def _purchase_model(kind: type[PurchaseModel], covariates: list[str]) -> dg.AssetsDefinition:
    ins = inputs_if(customers=covariates)

    @dg.asset(name=kind.name, description=DESCRIPTIONS[kind], group_name=GROUP, kinds={"mlflow"}, ins=ins)
    def asset(rfm: Table, **inputs: Any) -> Returned:
        # Ids would take more memory than all the rest, and are needed only to look attributes up.
        read = learnt_from(
            rfm, *["customer_id"] * bool(covariates), "frequency", "recency_days", "age_days", "log_gap_sum"
        )
        table, columns, remarks = with_covariates(read, _customers(inputs), covariates)
        return tracked(kind(columns), table, remarks)

    return asset


def _bg_bb(period: str, covariates: list[str]) -> dg.AssetsDefinition:
    @dg.asset(group_name=GROUP, kinds={"mlflow"}, ins=inputs_if(customers=covariates))
    def bg_bb(purchases: Outputs, **inputs: Any) -> Returned:
        """BG/BB: each customer's chance of taking a yearly or monthly opportunity, and of leaving before it."""
        history = History.of(purchases)
        rfm = period_rfm(history.purchases, history.as_of, period).reset_index()
        table, columns, remarks = with_covariates(rfm, _customers(inputs), covariates)
        return tracked(BetaGeoBetaBinomial(columns, period), table, remarks)

    return bg_bb


@dg.asset(group_name=GROUP, kinds={"mlflow"})
def gamma_gamma(rfm: Table) -> Returned:
    """Gamma-Gamma: what each customer spends on a purchase, learnt from first orders as well as repeats."""
    table = learnt_from(rfm, "frequency", "mean_purchase_value")
    if table["mean_purchase_value"].isna().all():
        return {}
    outputs = tracked(model := GammaGamma(first_orders=True), table)
    finding = (
        "The spend model assumes that how often customers buy says nothing of what they spend. "
        f"Here the correlation between the two is {model.frequency_correlation_:.2f}."
    )
    return outputs | {"notes": notes("gamma_gamma", [finding])}


def _diagnostics(models: list[str], covariates: list[str]) -> dg.AssetsDefinition:
    ins = inputs_if(**dict.fromkeys([*models, "gamma_gamma"], True), customers=covariates)

    @dg.asset(group_name=GROUP, kinds={"duckdb"}, ins=ins)
    @only_with("purchases")
    def model_diagnostics(purchases: Outputs, rfm: Table, **inputs: Any) -> Returned:
        """How well each purchase model fits the history and a holdout, and what it believes of typical customers."""
        fitted = [inputs[name].model(name) for name in models if name in inputs[name]]
        diagnosis = Diagnosis.of(History.of(purchases), rfm, _customers(inputs), covariates)
        remarks = {name: outputs.df("remarks") for name, outputs in inputs.items() if "remarks" in outputs}
        said = [merged_notes(remarks), notes("missing attributes", [MISSING_COVARIATES] * bool(covariates))]
        return diagnosis.tables(fitted) | {"notes": pd.concat(said, ignore_index=True)}

    return model_diagnostics


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    if not project.transactions:
        return []
    covariates, period = project.covariates, project.transactions.period
    models = [_purchase_model(kind, covariates) for kind in DESCRIPTIONS]
    if period:
        models.append(_bg_bb(period, covariates))
    return [*models, gamma_gamma, _diagnostics([asset.key.path[-1] for asset in models], covariates)]


CHECKS = [
    Check("bg_nbd", agrees_with_lifetimes, blocking=False),
    Check("gamma_gamma", spend_is_independent_of_frequency, blocking=False),
]
DOMAIN = Domain(_assets, TABLES, CHECKS, sections=report.sections)
