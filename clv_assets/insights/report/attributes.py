"""Value and retention against the user's attributes, overall and within segments."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, GREEN, Block, Panels, Text, in_currency
from clv_assets.insights.columns import MISSING, OTHER
from clv_assets.insights.relations import ALL
from clv_assets.insights.report.charts import row_bars

FIRST, MOST_FURTHER, MOST_SEGMENTS, MOST_TRELLISES = 4, 15, 6, 3


def blocks(results: Results) -> Iterator[Block]:
    """The attributes that matter most."""
    table, ranked = _ranked(results)
    if leading := _leading(table, ranked):
        yield _overall(results, table, leading)
        yield from _trellis(results, table, leading[0])
    elif ranked:
        yield Text("Value differs by no attribute more than chance would explain. The last section shows each one.")


def further_blocks(results: Results) -> Iterator[Block]:
    table, ranked = _ranked(results)
    leading = _leading(table, ranked)
    if others := [name for name in ranked if name not in leading][:MOST_FURTHER]:
        yield _overall(results, table, others)
    for attribute in ranked[bool(leading) : MOST_TRELLISES]:
        yield from _trellis(results, table, attribute)


def _leading(table: pd.DataFrame, ranked: list[str]) -> list[str]:
    return [name for name in ranked[:FIRST] if table["is_clear"][table["attribute"] == name].any()]


def _ranked(results: Results) -> tuple[pd.DataFrame, list[str]]:
    """Those beyond chance first, then by how much of the outcome's variation lies between their levels."""
    if not results.has("attribute_outcomes"):
        return pd.DataFrame(), []
    table = results.df("FROM attribute_outcomes WHERE coalesce(mean_clv, retention) NOT NULL ORDER BY position")
    table["outcome"] = table["mean_clv" if table["mean_clv"].any() else "retention"]
    table["named"] = ~table["level"].isin([MISSING, OTHER])
    known = table[(table["segment"] == ALL) & table["named"]].dropna(subset="outcome")
    spreads = {
        str(name): (it["is_clear"].any(), it["customers"].sum() * np.cov(it["outcome"], fweights=it["customers"]))
        for name, it in known.groupby("attribute")
        if len(it) > 1
    }
    return table, sorted(spreads, key=spreads.__getitem__, reverse=True)


def _overall(results: Results, table: pd.DataFrame, attributes: list[str]) -> Panels:
    rows = table[(table["segment"] == ALL) & table["attribute"].isin(attributes)]
    figures = {name: _panel(results, rows[rows["attribute"] == name], rows) for name in attributes}
    caption = "Associations, without groups of under ten. The table `attribute_outcomes` has every attribute."
    if by_chance := [name for name in attributes if not rows["is_clear"][rows["attribute"] == name].any()]:
        caption += " These differences may be chance" + (
            f": {', '.join(by_chance)}." if by_chance != attributes else "."
        )
    span = _span(results, rows[rows["attribute"] == attributes[0]])
    return Panels(f"By {attributes[0]}, {span}", figures, caption)


def _span(results: Results, rows: pd.DataFrame) -> str:
    outcome = rows[rows["named"]].set_index("level")["outcome"]
    what, show = ("mean CLV", results.money) if rows["mean_clv"].any() else ("retention", "{:.0%}".format)
    low, high = (f'{show(outcome[level])} for "{level}"' for level in (outcome.idxmin(), outcome.idxmax()))
    return f"{what} runs from {low} to {high}"


def _trellis(results: Results, table: pd.DataFrame, attribute: str) -> Iterator[Panels]:
    rows = table[table["attribute"] == attribute]
    rows = rows[rows["segment"] != ALL].dropna(subset="outcome")
    rows = rows[rows["named"].groupby(rows["segment"]).transform("sum") > 1]
    largest = rows.groupby("segment")["customers"].sum().nlargest(MOST_SEGMENTS).index
    parts = {segment: rows[rows["segment"] == segment] for segment in largest}
    if len(parts) > 1:
        widest = max(parts, key=lambda segment: np.ptp(parts[segment].query("named")["outcome"]))
        title = f'{attribute} matters most within "{widest}", where {_span(results, parts[widest])}'
        groups = "segments as they were when the window began" if results.has("rfm") else "clusters"
        figures = {segment: _panel(results, part, rows) for segment, part in parts.items()}
        yield Panels(title, figures, f"The largest {groups}, on one scale.")


def _panel(results: Results, rows: pd.DataFrame, scale: pd.DataFrame) -> go.Figure:
    retention = "Bought again" if results.has("rfm") else "Still subscribed"
    sides = [
        ("mean_clv", in_currency("Mean CLV", results.currency), ",.0f", BLUE),
        ("retention", retention, ".0%", GREEN),
    ]
    sides = [side for side in sides if scale[side[0]].notna().any()]
    bars, layout = [], {"yaxis": {"autorange": "reversed"}, "showlegend": False, "height": 26 * len(rows) + 45}
    for place, (column, title, number_format, colour) in enumerate(sides):
        axis = str(place + 1) if place else ""
        bars.append(row_bars(rows["level"], rows[column], number_format, xaxis=f"x{axis}", marker_color=colour))
        layout[f"xaxis{axis}"] = {
            "title": title,
            "domain": [place / len(sides), (place + 0.94) / len(sides)],
            "range": [0, scale[column].max()],
            "showticklabels": False,
            "showgrid": False,
        }
    return go.Figure(bars, layout)
