"""Plotly figures as the page carries them: one theme for all, and every text kept as text."""

import html
import json
import re
from collections import defaultdict
from typing import Any

from plotly.graph_objects import Figure

from clv_assets.core.privacy import mask_emails
from clv_assets.core.sections import BLUE, COLOURS, GREY, INK, RED

HEIGHT, PANEL_HEIGHT, ROW_HEIGHT = 340, 210, 28
SEQUENTIAL = [[0, "#f4f8fb"], [0.5, "#86bfe2"], [1, "#0a4a7a"]]
DIVERGING = [[0, RED], [0.5, "#f7f7f7"], [1, BLUE]]
FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", Arial, sans-serif'
_AXIS = {
    "automargin": True,
    "gridcolor": "#e9edf1",
    "zerolinecolor": "#aab4be",
    "title": {"standoff": 10, "font": {"size": 12.5}},
    "ticks": "",
    "minorloglabels": "complete",
    "ticklabelstandoff": 4,
    "separatethousands": True,
}
_COLOUR_BAR = {"thickness": 10, "outlinewidth": 0, "title": {"side": "right", "font": {"size": 12.5}}}
THEME = {
    "layout": {
        "autotypenumbers": "strict",  # An id such as 007 is a name, not a place on a scale.
        "barcornerradius": 2,
        "bargap": 0.25,
        "colorway": COLOURS,
        "colorscale": {"sequential": SEQUENTIAL, "sequentialminus": SEQUENTIAL, "diverging": DIVERGING},
        "font": {"family": FONT, "size": 12.5, "color": "#3c4955"},
        "hoverlabel": {"bgcolor": "#fff", "font": {"color": INK}, "namelength": -1},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
        "shapedefaults": {"line": {"color": GREY, "width": 1.5}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    },
    "data": {
        "bar": [{"error_x": {"color": INK, "thickness": 1.2}, "error_y": {"color": INK, "thickness": 1.2}}],
        "contour": [{"colorscale": SEQUENTIAL, "colorbar": _COLOUR_BAR}],
        "heatmap": [{"colorscale": SEQUENTIAL, "colorbar": _COLOUR_BAR, "hoverongaps": False}],
        "sankey": [{"node": {"line": {"width": 0}, "thickness": 14, "pad": 12}}],
        "scatter": [{"line": {"width": 2.2}}],
    },
}
_HOVER_TAGS = re.compile(r"&lt;(br|/?b|/?extra)&gt;")


def figure_data(figure: Figure, height: int = HEIGHT) -> dict[str, Any]:
    drawn = json.loads(figure.to_json())
    layout, traces = drawn["layout"], drawn["data"]
    layout.pop("template", None)
    bars = {str(row) for trace in traces if trace.get("orientation") == "h" for row in _listed(trace.get("y"))}
    if bars:
        height = max(ROW_HEIGHT * len(bars) + 90, 170)
    else:
        layout["xaxis"] = {"showgrid": False} | layout.get("xaxis", {})
    for cells in (trace for trace in traces if trace["type"] == "heatmap"):
        layout |= {axis: {"showgrid": False, "zeroline": False} | layout.get(axis, {}) for axis in ("xaxis", "yaxis")}
        cells.setdefault("colorscale", DIVERGING if "zmid" in cells else SEQUENTIAL)
        if rows := len(_listed(cells.get("y"))):
            height = min(40 * rows + 110, height + 60)
    layout.setdefault("height", height)
    return _as_text({"data": traces, "layout": layout}, "", defaultdict(dict))


def _listed(values: Any) -> list:
    return values if isinstance(values, list) else []


def _as_text(value: Any, key: str, masked_alike: dict[str, dict[str, int]]) -> Any:
    """Plotly follows links and styles in any label, so every string is escaped, wherever it stands."""
    if isinstance(value, dict):
        return {name: _as_text(it, name, masked_alike) for name, it in value.items()}
    if isinstance(value, list):
        return [_as_text(it, key, masked_alike) for it in value]
    if not isinstance(value, str) or key == "bdata":
        return value
    text = mask_emails(value)
    # Two addresses can mask alike, and Plotly would add their bars together. Spaces of no width keep them apart.
    text += "\u200b" * masked_alike[text].setdefault(value, len(masked_alike[text]))
    text = html.escape(text, quote=False).replace("\n", "<br>")
    return _HOVER_TAGS.sub(r"<\1>", text) if key == "hovertemplate" else text
