"""What domains build their part of the report from. All text here is plain text: the page escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Headline:
    """A figure for the report's first screen and the closing summary, where the lowest `order` comes first."""

    label: str
    value: str
    detail: str = ""
    order: int = 50


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Chart:
    """`title` states the finding. The figure labels its axes with units; the page gives it colours and size."""

    title: str
    figure: "Figure"
    caption: str = ""


@dataclass(frozen=True)
class Grid:
    """A short table. `formats` maps a column to `money`, `percent`, `count` or `number`."""

    title: str
    rows: pd.DataFrame
    formats: dict[str, str] = field(default_factory=dict)
    caption: str = ""


Block = Headline | Text | Chart | Grid


@dataclass(frozen=True)
class Section:
    """Sections appear by `order`, with the folded ones last."""

    title: str
    blocks: Sequence[Block]
    order: int = 50
    folded: bool = False
