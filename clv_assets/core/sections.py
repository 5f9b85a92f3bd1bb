"""What domains build their part of the report from. All text here is plain text: the page escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart. Traces take them in turn unless told otherwise.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#8c96a0")
BLUE, ORANGE, GREEN, PINK, SKY, RED, INDIGO, GREY = COLOURS
INK = "#17222e"  # What actually happened, beside a forecast.
BAND = "rgba(0, 114, 178, 0.16)"  # A range around a blue line.


@dataclass(frozen=True)
class Headline:
    """A figure for the report's first screen and the closing summary, where the lowest `order` comes first."""

    label: str
    value: str
    detail: str = ""
    order: int = 50


@dataclass(frozen=True)
class Text:
    """A paragraph. Names in `backticks` show as code."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Chart:
    """`title` states the finding. The figure labels its axes with units; the page gives it colours and size.

    Its text holds no markup: a newline breaks a line. Only a `hovertemplate` may use `<br>`, `<b>` and `<extra>`.
    """

    title: str
    figure: "Figure"
    caption: str = ""


@dataclass(frozen=True)
class Panels:
    """Small charts by name, side by side where there is room. Subplots would be too narrow on a phone."""

    title: str
    figures: Mapping[str, "Figure"]
    caption: str = ""


@dataclass(frozen=True)
class Branch:
    label: str
    detail: str
    share: float
    branches: Sequence["Branch"] = ()


@dataclass(frozen=True)
class Tree:
    """Nested groups, each with a bar for its `share`."""

    title: str
    root: Branch
    caption: str = ""


@dataclass(frozen=True)
class Grid:
    """A short table. `formats` maps a column to `money`, `percent`, `count` or `number`."""

    title: str
    rows: pd.DataFrame
    formats: dict[str, str] = field(default_factory=dict)
    caption: str = ""


Block = Headline | Text | Chart | Panels | Tree | Grid


@dataclass(frozen=True)
class Section:
    """Sections appear by `order`, with the folded ones last."""

    title: str
    blocks: Sequence[Block]
    order: int = 50
    folded: bool = False


def in_currency(title: str, currency: str | None) -> str:
    """The title of an axis of money."""
    return f"{title} ({currency})" if currency else title
