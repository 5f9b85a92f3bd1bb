"""What these sections share."""

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import Grid
from clv_assets.valuation.upstream import BUYERS, SUBSCRIBERS

PEOPLE = {BUYERS: "buyer", SUBSCRIBERS: "subscriber"}


def basis(results: Results) -> str:
    """What the values are made of."""
    return "margin" if results.project.value.margin else "revenue"


def by_business(results: Results, table: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """What one customer of each business is called, and its rows. Buyers come first."""
    for business, person in PEOPLE.items() if results.has(table) else ():
        if len(rows := results.df(f"FROM {table} WHERE business = $business", business=business)):
            yield person, rows


def with_amounts(results: Results) -> dict[str, bool]:
    """For each kind of customer, whether equity and total revenue count them."""
    return {person: rows["revenue"].notna().any() for person, rows in by_business(results, "new_customer_forecast")}


def to_come(results: Results) -> str:
    """Who the customers still to come are, where only one of two businesses has any that bring revenue."""
    forecasts = by_business(results, "new_customer_forecast")
    coming = {person: rows.dropna(subset="revenue")["new_customers"].any() for person, rows in forecasts}
    return "customers" if len(set(coming.values())) == 1 else f"{max(coming, key=coming.__getitem__)}s"


def grid(title: str, rows: pd.DataFrame, columns: dict[str, tuple[str, str]], caption: str = "") -> Grid:
    """`columns` gives each its heading and format. Those that are empty are left out."""
    shown = {name: it for name, it in columns.items() if rows[name].notna().any()}
    rows = rows[list(shown)].set_axis([heading for heading, _ in shown.values()], axis=1)
    return Grid(title, rows, {heading: kind for heading, kind in shown.values() if kind}, caption)


def bars(labels: pd.Series, series: dict[str, pd.Series], title: str, mode: str = "group") -> go.Figure:
    figure = go.Figure([go.Bar(y=labels, x=values, name=name, orientation="h") for name, values in series.items()])
    return figure.update_layout(barmode=mode, xaxis_title=title, yaxis={"autorange": "reversed", "type": "category"})
