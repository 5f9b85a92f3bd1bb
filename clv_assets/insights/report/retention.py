"""Retention drivers, the tree of who lapses, and the engagement score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, RED, Block, Branch, Chart, Text, Tree
from clv_assets.insights.columns import figure
from clv_assets.insights.report.charts import months, row_bars, top_down, with_unit

MOST_DRIVERS = 12


def blocks(results: Results) -> Iterator[Block]:
    if results.has("retention_drivers"):
        drivers = results.df("FROM retention_drivers ORDER BY rank")
        drivers["driver"] = drivers["driver"].apply(with_unit, currency=results.currency)
        yield _introduction(drivers, results.has("rfm"))
        yield _drivers(drivers[drivers["is_clear"]], len(drivers))
    if results.has("lapse_tree") and len(nodes := results.df("FROM lapse_tree WHERE customers > 0 ORDER BY node")) > 1:
        yield _tree(nodes, results.currency)
    if results.has("engagement_deciles"):
        yield _deciles(results.df("FROM engagement_deciles ORDER BY decile"), results.df("FROM engagement_backtest"))
    if results.has("engagement_weights"):
        yield _weights(results.df("FROM engagement_weights ORDER BY points DESC, signal"), results.currency)
    else:
        yield Text("There is no engagement score yet: it is learnt from past customers, of whom ten must have lapsed.")


def _introduction(drivers: pd.DataFrame, buying: bool) -> Text:
    day, window = drivers["observation_end"][0], months(drivers["window_months"][0])
    staying = f"buy again within {window}" if buying else f"keep a subscription for {window} more"
    held_out = (
        "The input has no dates, so patterns were found on half of the subscribers and measured on the other half."
        if pd.isna(day)
        else f"Patterns were found on earlier dates, and measured on customers as they stood on {day:%Y-%m-%d}."
    )
    return Text(f"To stay is to {staying}. {held_out} They are associations: only an experiment shows a cause.")


def _drivers(clear: pd.DataFrame, tried: int) -> Block:
    if clear.empty:
        return Text(f"None of the {tried} measures and attributes goes with staying more than chance would explain.")
    shown = clear.head(MOST_DRIVERS)
    names, points = shown["driver"] + ": " + shown["level"], 100 * shown["difference"]
    bars = go.Bar(
        y=names,
        x=points,
        orientation="h",
        marker_color=np.where(points > 0, BLUE, RED).tolist(),
        error_x={"array": 100 * shown["ci_high"] - points, "arrayminus": points - 100 * shown["ci_low"]},
        customdata=shown[["retention", "others_retention"]],
        hovertemplate="%{customdata[0]:.0%} stayed, against %{customdata[1]:.0%} of the others<extra></extra>",
    )
    top = shown.iloc[0]
    title = f'With "{names.iloc[0]}", {top["retention"]:.0%} stayed, against {top["others_retention"]:.0%} of the rest'
    caption = "Those that are beyond chance, strongest first. Each is taken alone, with its 95% interval."
    if shown["is_attribute"].any():
        caption += " Attributes carry no date, so one may have followed the outcome."
    axis = "Retention in the group, less that of the others (percentage points)"
    return Chart(title, top_down([bars], axis, height=32 * len(shown) + 100), caption)


def _tree(nodes: pd.DataFrame, currency: str | None) -> Tree:
    def branch(node: pd.Series) -> Branch:
        below = [branch(it) for _, it in nodes[nodes["parent"] == node["node"]].iterrows()]
        size = f"({node['customers'] / nodes['customers'][0]:.0%} of all)" if node["node"] else ""
        return Branch(with_unit(node["rule"], currency), size, node["lapse_rate"], below)

    leaves = nodes["lapse_rate"][~nodes["node"].isin(nodes["parent"])]
    title = f"A few questions sort customers into groups of which {leaves.min():.0%} to {leaves.max():.0%} lapsed"
    return Tree(title, branch(nodes.iloc[0]), "Each bar is the share of held-out customers who did not stay.")


def _deciles(deciles: pd.DataFrame, by_date: pd.DataFrame) -> Chart:
    retention, auc, recency = deciles["retention"], by_date["auc"].mean(), by_date["recency_auc"].mean()
    bars = go.Bar(x=deciles["decile"], y=retention, texttemplate="%{y:.0%}", textposition="outside", cliponaxis=False)
    axes = {
        "xaxis": {"title": "Tenth of customers by engagement score (10 is the most engaged)", "dtick": 1},
        "yaxis": {"title": f"Stayed for {months(by_date['window_months'][0])}", "tickformat": ".0%"},
    }
    title = f"{retention.iloc[-1]:.0%} of the most engaged stayed, and {retention.iloc[0]:.0%} of the least"
    dates = by_date["observation_end"].count()
    tested = (
        f"on {dates} past {'date' if dates == 1 else 'dates'}, with weights learnt before"
        if dates
        else "on the held-out half"
    )
    against = f", against {recency:.3f} for recency alone" if pd.notna(recency) else ""
    return Chart(title, go.Figure(bars, axes), f"Scored {tested}. AUC {auc:.3f}{against}; a coin gets 0.5.")


def _weights(weights: pd.DataFrame, currency: str | None) -> Chart:
    shown = weights[weights["points"] >= 0.5]
    names = [
        f"{with_unit(it.signal, currency)}: {figure(it.no_points_at)} to {figure(it.full_points_at)}"
        if pd.isna(it.level)
        else it.signal.replace(" = ", ": " if it.full_points_at else ": other than ", 1)
        for it in shown.itertuples()
    ]
    title = f'"{shown["signal"][0]}" counts most in the engagement score: {shown["points"][0]:.0f} points of 100'
    caption = "The weights are learnt from who later stayed. Each range runs from no points to full points."
    bars = row_bars(names, shown["points"], ".0f")
    return Chart(title, top_down([bars], "Points of 100", height=34 * len(shown) + 90), caption)
