"""The subscribers of a project, from [subscriptions], from payers inside [transactions], or from both."""

from typing import Any

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.project import Project
from clv_assets.core.shared_tables import notes
from clv_assets.core.store import Outputs
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.contracts import Contracts, as_attributes

_FILLED = (
    "In the subscriber models a blank category is a level of its own, and a blank number counts as the median, with a "
    "term for being blank."
)


def contracts_of(project: Project, subscriptions: Outputs | None, recurring: Outputs | None) -> Contracts | None:
    """Whatever has dates."""
    payments = recurring.table("recurring_payments") if recurring else None
    payments = payments if payments is not None and len(payments) else None
    if subscriptions and project.subscriptions and "contracts" in subscriptions:
        listed = subscriptions.table("contracts"), subscriptions.table("attributes")
        return Contracts(subscriptions.row("period")["as_of"], *listed, payments, project.subscriptions.data_begins)
    return Contracts(recurring.row("period")["as_of"], payments=payments) if recurring and payments else None


def gather(project: Project, subscriptions: Outputs | None, recurring: Outputs | None) -> dict[str, Any]:
    """The outputs of the `subscribers` asset: none where there are no subscribers."""
    contracts = contracts_of(project, subscriptions, recurring)
    spells, begins = contracts.spells(contracts.as_of) if contracts else (None, None)
    if subscriptions and "snapshot" in subscriptions:
        spells, contracts, begins = _snapshot(subscriptions, spells), None, None
    if spells is None:
        return {}
    if contracts and spells.empty:
        raise InputError(f"No subscription was paid for before as_of ({contracts.as_of}). Choose a later date.")
    base = Base.screened(spells, project.subscriptions)
    said = [f"Left out of the models, since {why}: {', '.join(names)}." for why, names in base.left_out_by_reason()]
    if begins:
        said.append(f"Nobody in the data left before {begins}, so those who joined earlier count only from that day.")
    if unknown := (~base.subscribers.get("start_known", pd.Series(True))).sum():
        said.append(f"{unknown:,} subscribers were there when the data begins, and have a baseline of their own.")
    told = [notes("subscriptions", said, "input"), notes("missing attributes", [_FILLED] * bool(base.attributes))]
    if "monthly_revenue" in base.spells and (
        blank := base.spells["monthly_revenue"][~base.spells["churned"]].isna().sum()
    ):
        told.append(
            notes("subscriptions", [f"{blank:,} active subscribers have no revenue, and count as 0."], "warning")
        )
    period = {"as_of": contracts and contracts.as_of, "data_begins": begins}
    summary = {"input_summary": subscriptions.table("row_summary")} if subscriptions else {}
    return base.tables() | summary | {"notes": pd.concat(told), "period": pd.DataFrame([period])}


def _snapshot(subscriptions: Outputs, payers: pd.DataFrame | None) -> pd.DataFrame:
    attributes = as_attributes(subscriptions.df("attributes").set_index("contract_number"))
    spells = subscriptions.df("snapshot").join(attributes, on="contract_number").drop(columns="contract_number")
    spells = spells.set_index("customer_id")
    if payers is not None:
        others = payers[~payers.index.isin(spells.index)].filter([*spells, "entry_months"])
        others["tenure_months"] = others["tenure_months"].where(others["churned"], others["tenure_months"] // 1)
        spells = pd.concat([spells.assign(entry_months=0.0), others])
    return spells.sort_index(kind="stable")
