"""What a new customer is worth against what winning one costs: overall, by channel and by deal."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Chart, Headline, in_currency
from clv_assets.valuation.channels import ALL
from clv_assets.valuation.deals import present_values
from clv_assets.valuation.report.common import basis, by_business, grid

PAYBACK = {"payback_months": ("Months to pay back", "count")}
BREAK_EVEN = {"break_even_margin": ("Break-even margin", "percent")}


def headlines(results: Results) -> list[Headline]:
    return [_worth(results, rows, person) for person, rows in by_business(results, "channel_value")]


def blocks(results: Results) -> list[Block]:
    parts: list[Block] = [*headlines(results)]
    for person, rows in by_business(results, "channel_value"):
        parts += [*_payback(results, rows, person), *_channels(results, rows, person)]
    if results.has("deal_appraisals"):
        parts.append(_deals(results))
    return parts


def _worth(results: Results, rows: pd.DataFrame, person: str) -> Headline:
    overall, terms = rows[rows["channel"] == ALL].iloc[0], results.project.value
    detail = f"Discounted {basis(results)} over {terms.horizon_months} months, first purchase included."
    cost = overall["cost"]
    if pd.isna(cost):
        detail += " Pay less than that to win one." if terms.margin else " Set a `margin` to see what one may cost."
    elif pd.notna(overall["payback_months"]):
        detail += f" Their cost of {results.money(cost)} is paid back in month {overall['payback_months']:.0f}."
    elif terms.margin:
        detail += f" That does not pay back their cost of {results.money(cost)}."
    elif pd.notna(overall["break_even_margin"]):
        detail += f" Their cost of {results.money(cost)} needs a margin of {overall['break_even_margin']:.1%}."
    return Headline(f"A new {person} is worth", results.money(overall["value"]), detail, order=65)


def _payback(results: Results, rows: pd.DataFrame, person: str) -> list[Block]:
    """What may be paid for a customer depends on how long one can wait to get it back."""
    curve = dict(by_business(results, "new_customer_value"))[person].sort_values("month_number")
    value = present_values(curve["revenue"], results.project.value).cumsum()
    if (months := len(value)) < 4:
        return []
    figure = go.Figure(go.Scatter(x=curve["month_number"], y=value, mode="lines", name="Value so far"))
    if results.project.value.margin and (cost := rows.loc[rows["channel"] == ALL, "cost"].item()) > 0:
        figure.add_scatter(x=[1, months], y=[cost, cost], mode="lines", name="Cost", line_dash="dot")
    axis = in_currency(f"Discounted {basis(results)} so far", results.currency)
    figure.update_layout(xaxis_title="Months since joining", yaxis={"title": axis, "rangemode": "tozero"})
    early, later = (f"{results.money(value[month - 1])} by month {month}" for month in (3, min(months, 12)))
    title = f"A new {person} brings {'a margin of ' if results.project.value.margin else ''}{early}, and {later}"
    return [Chart(title, figure, "The mean of everyone won, those who soon leave included.")]


def _channels(results: Results, rows: pd.DataFrame, person: str) -> list[Block]:
    named = rows[rows["channel"] != ALL].sort_values(["customers", "channel"], ascending=[False, True]).head(15)
    if len(named) < 2:
        return []
    best = named.loc[named["value"].idxmax()]
    title = f'A {person} from the channel "{best["channel"]}" is worth the most: {results.money(best["value"])}'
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
    return [grid(title, named, columns, caption)]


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
    months, paying = results.project.value.horizon_months, (deals["npv"] > 0).sum()
    title = f"{paying} of {len(deals)} deals {'pays' if paying == 1 else 'pay'} within {months} months"
    if len(deals) == 1:
        title = f"The deal {'pays' if paying else 'does not pay'} within {months} months"
    return grid(title, deals, columns, caption)
