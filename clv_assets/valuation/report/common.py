"""What these sections share."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import Grid
from clv_assets.valuation.upstream import BUYERS, SUBSCRIBERS

PEOPLE = {BUYERS: "buyer", SUBSCRIBERS: "subscriber"}


def basis(results: Results) -> str:
    """What the values are made of."""
    return "margin" if results.project.value.margin else "revenue"


def grid(title: str, rows: pd.DataFrame, columns: dict[str, tuple[str, str]], caption: str = "") -> Grid:
    """`columns` gives each its heading and format. Those that are empty are left out."""
    shown = {name: it for name, it in columns.items() if rows[name].notna().any()}
    rows = rows[list(shown)].set_axis([heading for heading, _ in shown.values()], axis=1)
    return Grid(title, rows, {heading: kind for heading, kind in shown.values() if kind}, caption)


def bars(labels: pd.Series, series: dict[str, pd.Series], title: str, mode: str = "group") -> go.Figure:
    figure = go.Figure([go.Bar(y=labels, x=values, name=name, orientation="h") for name, values in series.items()])
    return figure.update_layout(barmode=mode, xaxis_title=title, yaxis={"autorange": "reversed", "type": "category"})
