"""The shapes that several of these sections draw."""

from typing import Any

import plotly.graph_objects as go
from numpy.typing import ArrayLike

from clv_assets.core.sections import in_currency
from clv_assets.insights.columns import MEASURES, MONEY


def row_bars(names: ArrayLike, values: ArrayLike, number_format: str, **style: Any) -> go.Bar:
    """A bar for each name, with its value at its end."""
    return go.Bar(
        y=names,
        x=values,
        orientation="h",
        texttemplate=f"%{{x:{number_format}}}",
        hovertemplate=f"%{{y}}: %{{x:{number_format}}}<extra></extra>",
        textposition="auto",
        textangle=0,
        constraintext="none",
        cliponaxis=False,
        **style,
    )


def top_down(traces: list[go.Bar], axis_title: str, tick_format: str = "", **layout: Any) -> go.Figure:
    axes = {"xaxis": {"title": axis_title, "tickformat": tick_format}, "yaxis": {"autorange": "reversed"}}
    return go.Figure(traces, axes | layout)


def with_unit(text: str, currency: str | None) -> str:
    """A measure, or a rule on one such as "CLV: over 5", with the currency if it is money."""
    name, colon, rule = text.partition(": ")
    return in_currency(name, currency) + colon + rule if name in map(MEASURES.get, MONEY) else text


def months(count: int) -> str:
    return "a month" if count == 1 else f"{count} months"
