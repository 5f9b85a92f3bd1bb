"""Correlations, their network, and factors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, GREY, INK, RED, Block, Chart
from clv_assets.insights.columns import MEASURES
from clv_assets.insights.report import attributes

LINKED, STRONG = 0.4, 0.7


def blocks(results: Results) -> Iterator[Block]:
    pairs = results.df("FROM correlations ORDER BY rowid") if results.has("correlations") else pd.DataFrame()
    if len(pairs) > 2:
        names = list(pairs["other_variable"].unique())
        matrix = pairs.pivot_table("correlation", "variable", "other_variable").reindex(index=names, columns=names)
        pairs = pairs[pairs["variable"].map(names.index) < pairs["other_variable"].map(names.index)]
        if len(pairs):
            yield _matrix(matrix, pairs)
        if len(links := pairs[pairs["correlation"].abs() >= LINKED]):
            yield _network(names, links)
    if results.has("factor_scree"):
        yield _scree(results.df("FROM factor_scree ORDER BY factor"))
    if results.has("factor_loadings"):
        yield _loadings(results.df("FROM factor_loadings ORDER BY rowid"))
    yield from attributes.further_blocks(results)


def _heatmap(table: pd.DataFrame, columns: list[str], measure: str) -> go.Heatmap:
    hover = "%{y} and %{x}: %{z:.2f}<extra></extra>"
    scale = {"zmid": 0, "zmin": -1, "zmax": 1, "colorbar_title": measure}
    return go.Heatmap(z=table, x=columns, y=table.index, hovertemplate=hover, xgap=1, ygap=1, **scale)


def _matrix(matrix: pd.DataFrame, pairs: pd.DataFrame) -> Chart:
    ends = pairs[["variable", "other_variable"]]
    of_value = pairs[(ends == MEASURES["clv"]).any(axis=1)]
    top = pairs.loc[(of_value if len(of_value) else pairs)["correlation"].abs().idxmax()]
    first, second = sorted(top[ends.columns], key=lambda name: name != MEASURES["clv"])
    title = f'{first} goes most closely with "{second}": a rank correlation of {top["correlation"]:.2f}'
    numbers = [str(place + 1) for place in range(len(matrix))]
    numbered = matrix.set_axis([f"{number}. {name}" for number, name in zip(numbers, matrix.index, strict=True)])
    axes = {"xaxis": {"title": "The same columns, by number", "tickangle": 0}, "yaxis_autorange": "reversed"}
    figure = go.Figure(_heatmap(numbered, numbers, "Rank correlation"), axes | {"height": 30 * len(matrix) + 110})
    return Chart(title, figure)


def _network(names: list[str], links: pd.DataFrame) -> Chart:
    """Columns in a list and links as arcs beside it: unlike a ring, this leaves room for names on a phone."""
    ends = pd.concat([links["variable"], links["other_variable"]]).value_counts(sort=False)
    names = [name for name in names if name in ends]
    turn, traces = np.linspace(0, np.pi, 17), []
    for (positive, strong), group in links.groupby([links["correlation"] > 0, links["correlation"].abs() >= STRONG]):
        top, bottom = (group[end].map(names.index).to_numpy()[:, None] for end in ("variable", "other_variable"))
        radius, gap = (bottom - top) / 2, np.full((len(group), 1), np.nan)
        x, y = (np.hstack([it, gap]).ravel() for it in (radius * np.sin(turn), top + radius * (1 - np.cos(turn))))
        name = f"{'Together' if positive else 'Opposed'}, {STRONG if strong else LINKED} or more"
        line = {"color": BLUE if positive else RED, "width": 2.4 if strong else 1, "shape": "spline"}
        traces.append(go.Scatter(x=x, y=y, mode="lines", line=line, name=name, opacity=0.8 if strong else 0.45))
    nodes = {"x": [0] * len(names), "y": list(range(len(names))), "marker": {"color": INK, "size": 9}}
    figure = go.Figure([*traces, go.Scatter(**nodes, mode="markers", showlegend=False)])
    rows = {"tickvals": nodes["y"], "ticktext": names, "autorange": "reversed", "showgrid": False, "zeroline": False}
    figure.update_layout(xaxis_visible=False, yaxis=rows, height=30 * len(names) + 110, hovermode=False)
    return Chart(f'In the network of correlations, "{ends.idxmax()}" has the most links: {ends.max()}', figure)


def _scree(scree: pd.DataFrame) -> Chart:
    lines = [
        go.Scatter(x=scree["factor"], y=scree["eigenvalue"], name="These customers", mode="lines+markers"),
        go.Scatter(x=scree["factor"], y=scree["noise"], name="Chance", mode="lines", line_color=GREY),
    ]
    kept = scree["eigenvalue"][scree["kept"]]
    factors = "One factor holds" if len(kept) == 1 else f"{len(kept)} factors hold"
    title = f"{factors} {kept.sum() / len(scree):.0%} of the variation in {len(scree)} columns"
    axes = {"xaxis": {"title": "Factor", "dtick": 1}, "yaxis_title": "Eigenvalue (columns' worth of variance)"}
    return Chart(title if len(kept) else "No factor holds more than chance would give", go.Figure(lines, axes))


def _loadings(loadings: pd.DataFrame) -> Chart:
    table = loadings.pivot_table("loading", "variable", "factor")
    order = pd.DataFrame({"factor": table.abs().idxmax(axis=1), "size": -table.abs().max(axis=1)})
    table = table.loc[order.sort_values(["factor", "size"]).index]
    cells = _heatmap(table, [str(factor) for factor in table.columns], "Loading").update(texttemplate="%{z:.2f}")
    axes = {"xaxis_title": "Factor", "yaxis_autorange": "reversed", "height": 30 * len(table) + 100}
    title = f'The first factor is led by "{table[1].abs().idxmax()}"'
    return Chart(title, go.Figure(cells.update(showscale=False), axes), "Loadings, after a varimax rotation.")
