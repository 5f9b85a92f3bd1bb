"""Who has the most value at risk, and how many are worth an offer."""

import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Chart, Headline, Text, in_currency
from clv_assets.valuation.panel import SQL
from clv_assets.valuation.report.common import grid


def headlines(results: Results) -> list[Headline]:
    offer = results.project.retention_offer
    if not (offer and results.project.value.margin and results.has("retention_targets")):
        return []
    count, gain = _worth_contacting(results)
    detail = (
        f"At {results.money(offer.cost)} each they gain {results.money(gain)}, if the offer saves the "
        f"{offer.save_rate:.0%} that is assumed."
    )
    return [Headline("Worth a retention offer", f"{count:,}", detail, order=67)]


def blocks(results: Results) -> list[Block]:
    parts = _slipping(results) if results.has("customer_scores") else []
    if (offer := results.project.retention_offer) and results.has("retention_targets"):
        assumption = Text(
            f"The save rate of {offer.save_rate:.0%} is an assumption, not a measurement. "
            "Keep a control group out of the campaign to measure it. The customers are ranked in `retention_targets`."
        )
        parts += [_gain(results, offer.cost) if results.project.value.margin else _margin_needed(results), assumption]
    return parts


def _slipping(results: Results) -> list[Block]:
    if (rows := results.df(SQL / "report_slipping.sql")).empty:
        return []
    columns = {
        "customer_id": ("Customer", ""),
        "last_purchase": ("Last purchase", ""),
        "net_revenue": ("Revenue so far", "money"),
        "p_lapse": ("Chance of lapsing", "percent"),
        "value_if_retained": ("Value if retained", "money"),
        "value_at_risk": ("Value at risk", "money"),
    }
    title = f"These {len(rows)} buyers have the most value at risk: {results.money(rows['value_at_risk'].sum())}"
    caption = "`clv export at-risk --to FILE` lists more, and `win-back` lists those who have lapsed already."
    return [grid(title, rows, columns, caption)]


def _worth_contacting(results: Results) -> tuple[int, float]:
    statement = "SELECT count(*), coalesce(sum(expected_gain), 0) FROM retention_targets WHERE worth_contacting"
    count, gain = results.df(statement).to_numpy()[0]
    return int(count), gain


def _margin_needed(results: Results) -> Text:
    statement = "SELECT count(*), max(break_even_margin) FROM retention_targets WHERE rank <= 100"
    count, margin = results.df(statement).to_numpy()[0]
    return Text(
        f"Without a `margin`, nobody can be called worth contacting. The top {count:.0f} need a margin of {margin:.1%}."
    )


def _gain(results: Results, cost: float) -> Chart:
    count, gain = _worth_contacting(results)
    statement = """
        SELECT rank, sum(expected_gain) OVER (ORDER BY rank) AS gain FROM retention_targets WHERE rank <= $most
        QUALIFY (rank - 1) % ($most // 200 + 1) = 0 ORDER BY rank"""
    curve = results.df(statement, most=max(3 * count, 100))
    figure = go.Figure(go.Scatter(x=curve["rank"], y=curve["gain"], mode="lines"))
    axis = in_currency("Expected gain", results.currency)
    figure.update_layout(xaxis_title="Customers contacted, most at risk first", yaxis_title=axis)
    title = f"{count:,} customers are worth an offer costing {results.money(cost)}, for a gain of {results.money(gain)}"
    return Chart(title, figure)
