"""Charts that several domains draw."""

import pandas as pd
import plotly.graph_objects as go


def ratios(rows: pd.DataFrame, axis_title: str) -> go.Figure:
    """A point with its interval for each row's `ratio`, `ci_low` and `ci_high`, top down, named by the index."""
    reach = {"array": rows["ci_high"] - rows["ratio"], "arrayminus": rows["ratio"] - rows["ci_low"]}
    figure = go.Figure(go.Scatter(x=rows["ratio"], y=rows.index, mode="markers", error_x=reach))
    ticks = [0.01, 0.03, 0.1, 0.2, 0.5, 0.8, 1, 1.25, 2, 5, 10, 30, 100]
    no_effect = {"type": "line", "x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1, "line": {"dash": "dot"}}
    return figure.update_layout(
        xaxis={"title": axis_title, "type": "log", "tickvals": ticks},
        yaxis={"type": "category", "autorange": "reversed"},
        shapes=[no_effect],
    )
