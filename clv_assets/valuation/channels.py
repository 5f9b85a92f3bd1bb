"""What a customer from each channel is worth, against what they cost."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import Field
from clv_assets.core.project import Project
from clv_assets.core.sql import Query, Table
from clv_assets.core.store import Outputs
from clv_assets.valuation.cohorts import windows
from clv_assets.valuation.deals import against_cost, present_values
from clv_assets.valuation.panel import SQL
from clv_assets.valuation.upstream import typed

ALL = "(all)"
USUAL_DIFFERENCE = 0.5  # between a channel's value a customer and everyone's, as a share
SPEND_FIELDS = (
    Field("month", "date", ("date", "day", "period"), may_be_future=True),
    Field("channel", "text", ("source",)),
    Field("amount", "money", ("spend", "cost")),
)


def appraise_channels(
    customer_values: Table, new_customers: Outputs, spend: Table | None, project: Project
) -> pd.DataFrame:
    """The channels of every business that has amounts."""
    as_of = new_customers.df("new_customer_forecast")["month"].min().date()
    given = typed(spend, month="DATE", channel="VARCHAR", amount="DOUBLE")
    spent = Query(SQL / "spend_by_channel.sql", spend=given, customer_values=customer_values, as_of=as_of).df()
    if spend is not None and not (spent["spend"].notna().any() and spent["won"].any()):
        raise InputError(
            f"[acquisition.spend] has no whole month before {as_of} in which new customers are known to have come. "
            "Give the spend of recent months, or channel_costs under [acquisition] in its place."
        )
    spent = spent.fillna({"spend": 0}) if spend is not None else spent.head(0)
    facts = Query(SQL / "channel_facts.sql", first_years=windows(customer_values, [365])).df()
    tables = []
    for business, curve in new_customers.df("new_customer_value").dropna().groupby("business"):
        own = facts[facts["business"] == business].fillna(0)
        tables.append(channel_values(own, curve.sort_values("month_number"), spent, project).assign(business=business))
    return pd.concat(tables, ignore_index=True)


def channel_values(
    facts: pd.DataFrame, new_customer: pd.DataFrame, spend: pd.DataFrame, project: Project
) -> pd.DataFrame:
    """One business's channels, and `ALL` of them. Each scales the first and the later orders of `new_customer`.

    `cost_weight` is a channel's part of the cost of an average new customer, spend that won nobody included.
    """
    table = facts.set_index("channel").assign(
        share=lambda it: it["customers_last_year"] / it["customers_last_year"].sum()
    )
    for part in ("first", "later"):
        table[part] = _relative(table, part)
    costs = _costs(table.index, spend, project)
    table = table.assign(cost=costs, cost_weight=table["share"] * costs)
    wasted = spend[(spend["won"] == 0) & (spend["spend"] > 0)].set_index("channel")["spend"]
    table = table.reindex(table.index.union(wasted.index)).fillna({"customers": 0, "share": 0, "first": 0, "later": 0})
    table["cost_weight"] = table["cost_weight"].add(wasted / max(spend["won"].sum(), 1), fill_value=0)
    overall = {"customers": table["customers"].sum(), "share": 1, "first": 1, "later": 1}
    table.loc[ALL] = overall | dict.fromkeys(("cost", "cost_weight"), table["cost_weight"].sum(min_count=1))

    first = new_customer["first_order"].to_numpy()
    later = new_customer["revenue"].to_numpy() - first
    rows = [
        against_cost(
            present_values(row["first"] * first + row["later"] * later, project.value), row["cost"], project.value
        )
        for row in table.to_dict("records")
    ]
    table = table[["customers", "share", "first", "later", "cost_weight"]].join(pd.DataFrame(rows, table.index))
    return table.assign(value_to_cost=table["roi"] + 1).rename_axis("channel").reset_index()


def cost_warnings(channels: pd.DataFrame, project: Project) -> list[str]:
    """Costs that fit no customers, and customers without a cost, would both pass unseen in the totals."""
    named = channels[channels["channel"] != ALL]
    seen = named.loc[named["customers"] > 0, "channel"]
    known = f"The channels of recent customers are: {_listed(seen)}."
    texts = []
    if unused := [name for name in project.acquisition.channel_costs if name not in set(seen)]:
        texts.append(f"channel_costs under [acquisition] names {_listed(unused)}, which won nobody. {known}")
    if wasted := set(named["channel"]) - set(seen):
        texts.append(f"The spend on {_listed(wasted)} won nobody, and counts only in the cost of all channels. {known}")
    if project.value.margin and named["cost"].notna().any() and (free := set(seen[named["cost"].isna()])):
        texts.append(f"No acquisition cost is known for {_listed(free)}, so those customers count as free.")
    return texts


def _listed(names: Iterable[str]) -> str:
    names = sorted(set(names))
    return ", ".join(f'"{name}"' for name in names[:10]) + " and others" * (len(names) > 10)


def _relative(table: pd.DataFrame, part: str) -> pd.Series:
    """Each channel's mean over everyone's, drawn towards 1 as far as it may be chance. Today's mix averages 1."""
    mean = np.average(table[part], weights=table["customers"])
    if not mean > 0:
        return pd.Series(1.0, table.index)
    noise = np.average(table[f"{part}_variance"], weights=table["customers"]) / mean**2 / table["customers"]
    relative = (1 + (table[part] / mean - 1) * USUAL_DIFFERENCE**2 / (USUAL_DIFFERENCE**2 + noise)).clip(lower=1e-9)
    return relative / (relative @ table["share"])


def _costs(channels: pd.Index, spend: pd.DataFrame, project: Project) -> pd.Series:
    won = spend[spend["won"] > 0].set_index("channel")
    stated = pd.Series(project.acquisition.channel_costs, dtype=float).reindex(channels)
    default = project.value.acquisition_cost
    # A table of spend says what was spent: a channel that is not in it cost nothing.
    default = 0.0 if len(spend) else np.nan if default is None else default
    return stated.fillna((won["spend"] / won["won"]).astype(float)).fillna(default)
