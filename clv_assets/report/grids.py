"""A table's cells, as readers see them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from clv_assets.core.privacy import mask_emails
from clv_assets.core.sections import Grid

MOST_ROWS, LONGEST_CELL, PROSE_CELL, SHORT_CELL = 40, 400, 34, 26


@dataclass(frozen=True)
class ShownColumn:
    heading: str
    style: str
    cells: list[str]


def shown_columns(grid: Grid, money: Callable[[float], str]) -> list[ShownColumn]:
    columns: list[ShownColumn] = []
    for name, values in grid.rows.head(MOST_ROWS).items():
        is_number = types.is_numeric_dtype(values) and not types.is_bool_dtype(values)
        kind = grid.formats.get(str(name), ("count" if types.is_integer_dtype(values) else "number") * is_number)
        write = _writer(kind, values.dropna().astype(float).abs(), money) if kind else _text
        cells = ["–" if pd.isna(value) else write(value) for value in values]
        style = "number" if kind else _text_style(cells, can_go_aside=bool(columns) and len(grid.rows.columns) > 3)
        heading = str(name).replace("_", " ")
        columns.append(ShownColumn(heading[:1].upper() + heading[1:], style, cells))
    return columns


def _text_style(cells: list[str], can_go_aside: bool) -> str:
    """On a phone, words may wrap but ids and dates may not, and prose goes under its row to leave numbers room."""
    if (longest := max(map(len, cells), default=0)) > SHORT_CELL:
        return "long aside" if can_go_aside and longest > PROSE_CELL else "long"
    return "short words" if any(" " in cell for cell in cells) else "short"


def _writer(kind: str, sizes: pd.Series, money: Callable[[float], str]) -> Callable[[Any], str]:
    """One number of decimals for a column where its sizes allow, so that its digits line up."""
    if kind == "money" and sizes.max() >= 1000:
        return lambda value: money(round(value)).removesuffix(".00")
    if kind == "money":
        return lambda value: money(float(value))
    if kind == "percent":
        return lambda value: f"{value:z,.1%}"
    if kind == "count":
        return lambda value: f"{value:z,.0f}"
    if len(shown := sizes[sizes > 0]) and shown.max() < 100 * shown.min() and (shown % 1).any():
        decimals = max(2 - math.floor(math.log10(shown.max())), 0)
        return lambda value: f"{value:z,.{decimals}f}"
    return _number


def _number(value: float) -> str:
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:z.{4 if abs(value) >= 100 else 3}g}"


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    # Masked first: an address cut short would no longer be recognised.
    text = mask_emails(str(value))
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"
