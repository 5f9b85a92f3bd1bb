"""Channels, deals and the retention offer, each against its cost."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Chart, Headline, Text, in_currency
from clv_assets.valuation.channels import ALL
from clv_assets.valuation.report.common import PEOPLE, basis, grid

PAYBACK = {"payback_months": ("Months to pay back", "count")}
BREAK_EVEN = {"break_even_margin": ("Break-even margin", "percent")}


def blocks(results: Results) -> list[Block]:
    parts: list[Block] = []
    if results.has("channel_value"):
        for business, rows in results.df("SELECT * FROM channel_value ORDER BY customers DESC, channel").groupby(
            "business"
        ):
            parts += _channels(results, rows, PEOPLE[business])
    if results.has("deal_appraisals"):
        parts.append(_deals(results))
    if results.project.retention_offer and results.has("retention_targets"):
        parts += _retention(results)
    return parts


def _channels(results: Results, rows: pd.DataFrame, person: str) -> list[Block]:
    overall, named = rows[rows["channel"] == ALL].iloc[0], rows[rows["channel"] != ALL].head(15)
    detail = f"Discounted {basis(results)} over {results.project.value.horizon_months} months, with the first purchase."
    if pd.notna(overall["payback_months"]):
        detail += (
            f" Their cost of {results.money(overall['cost'])} is paid back in month {overall['payback_months']:.0f}."
        )
    elif pd.notna(overall["break_even_margin"]):
        detail += (
            f" Their cost of {results.money(overall['cost'])} needs a margin of {overall['break_even_margin']:.1%}."
        )
    card = Headline(f"A new {person} is worth", results.money(overall["value"]), detail)
    if len(named) < 2:
        return [card]
    best = named.loc[named["value"].idxmax()]
    title = f"A {person} from {best['channel']} is worth the most: {results.money(best['value'])}"
    if len(losing := named.loc[named["npv"] < 0, "channel"]):
        title = f"{person.title()}s from {', '.join(losing.head(3))} cost more than they are worth"
    columns = {
        "channel": ("Channel", ""),
        "share": ("Share", "percent"),
        "value": ("Value", "money"),
        "cost": ("Cost", "money"),
    }
    columns |= {"value_to_cost": ("Value over cost", "number")} | (
        PAYBACK if results.project.value.margin else BREAK_EVEN
    )
    caption = "For one customer. A small channel's value is drawn towards the average."
    return [card, grid(title, named, columns, caption)]


def _deals(results: Results) -> Block:
    deals = results.df("SELECT * FROM deal_appraisals ORDER BY npv DESC, deal")
    columns = {"deal": ("Deal", ""), "customers": ("Customers", "count"), "cost": ("Cost", "money")}
    caption = (
        "Everyone won is valued as a recent new customer, one-time buyers included. Reach and "
        "conversion are assumptions."
    )
    if not results.project.value.margin:
        columns |= {"value": ("Revenue", "money")} | BREAK_EVEN
        return grid("Without a margin, each deal shows the margin that it needs", deals, columns, caption)
    columns |= {"npv": ("NPV", "money"), "roi": ("ROI", "percent"), **PAYBACK}
    columns["break_even_conversion"] = ("Break-even conversion", "")
    # Conversion rates are often far below the one percent that a table's format would show.
    deals["break_even_conversion"] = deals["break_even_conversion"].map(lambda it: f"{100 * it:.3g}%", "ignore")
    title = (
        f"Deals that pay within {results.project.value.horizon_months} months: "
        f"{(deals['npv'] > 0).sum()} of {len(deals)}"
    )
    return grid(title, deals, columns, caption)


def _retention(results: Results) -> list[Block]:
    offer = results.project.retention_offer
    assert offer
    assumption = Text(
        f"The save rate of {offer.save_rate:.0%} is an assumption, not a measurement. "
        "Keep a control group out of the campaign to measure it. The customers are ranked in `retention_targets`."
    )
    if not results.project.value.margin:
        count, margin = results.df(
            "SELECT count(*), max(break_even_margin) FROM retention_targets WHERE rank <= 100"
        ).to_numpy()[0]
        said = (
            f"Without a `margin`, nobody can be called worth contacting. The top {count:.0f} need a "
            f"margin of {margin:.1%}."
        )
        return [Text(said), assumption]
    count, gain = results.df(
        "SELECT count(*), coalesce(sum(expected_gain), 0) FROM retention_targets WHERE worth_contacting"
    ).to_numpy()[0]
    curve = results.df(
        """SELECT rank, sum(expected_gain) OVER (ORDER BY rank) AS gain FROM retention_targets WHERE rank <= $most
        QUALIFY (rank - 1) % $step = 0 ORDER BY rank""",
        most=(most := int(max(3 * count, 100))),
        step=most // 200 + 1,
    )
    figure = go.Figure(go.Scatter(x=curve["rank"], y=curve["gain"], mode="lines"))
    figure.update_layout(
        xaxis_title="Customers contacted, most at risk first",
        yaxis_title=in_currency("Expected gain", results.currency),
    )
    title = (
        f"{count:,.0f} customers are worth an offer costing {results.money(offer.cost)}, for a gain "
        f"of {results.money(gain)}"
    )
    return [Chart(title, figure), assumption]
