"""One offline HTML file."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from clv_assets.core.privacy import mask_emails
from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Headline, Section
from clv_assets.report.figures import HEIGHT, PANEL_HEIGHT, THEME, figure_data
from clv_assets.report.grids import MOST_ROWS, shown_columns

FOLDER = Path(__file__).parent
MOST_HEADLINES = 6


def render(results: Results, headlines: Sequence[Headline], sections: Sequence[Section]) -> str:
    first_screen = headlines[:MOST_HEADLINES]
    figures: list[dict[str, Any]] = []

    def place(figure: Figure, in_panel: bool) -> tuple[int, int]:
        figures.append(figure_data(figure, PANEL_HEIGHT if in_panel else HEIGHT))
        return len(figures) - 1, figures[-1]["layout"]["height"]

    scripts = [get_plotlyjs(), (FOLDER / "page.js").read_text(encoding="utf-8")]
    warned = results.df("SELECT note FROM notes WHERE level = 'warning' ORDER BY ALL") if results.has("notes") else {}
    environment = Environment(
        loader=FileSystemLoader(FOLDER), autoescape=True, finalize=_masked, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"prose": _prose, "runs": _runs}
    return environment.get_template("page.html").render(
        title=_title(results.project.name),
        about=results.project.about,
        as_of=results.as_of,
        version=version("clv-assets"),
        headlines=first_screen,
        warnings=list(warned.get("note", ())),
        sections=_by_anchor([it for section in sections if (it := _without(section, first_screen)).blocks]),
        place=place,
        columns_of=lambda grid: shown_columns(grid, results.money),
        most_rows=MOST_ROWS,
        charts={"theme": THEME, "figures": figures},
        style=Markup((FOLDER / "page.css").read_text(encoding="utf-8")),
        scripts=[Markup(script) for script in scripts],
        script_hashes=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    )


def _without(section: Section, shown: Sequence[Headline]) -> Section:
    return replace(section, blocks=[it for it in section.blocks if not (isinstance(it, Headline) and it in shown)])


def _title(name: str | None) -> str:
    """A project without a name of its own has its file's, such as online_retail."""
    return name.replace("_", " ").capitalize() if name and re.fullmatch("[a-z_]+", name) else name or "Customers"


def _masked(value: Any) -> Any:
    """Every text passes through here on its way into the page. Markup is ours, or was masked as it was made."""
    return mask_emails(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(mask_emails(text)))))


def _runs(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, so that headlines can share a row."""
    return [(kind.__name__, list(run)) for kind, run in groupby(blocks, type)]


def _by_anchor(sections: Sequence[Section]) -> dict[str, Section]:
    anchors: dict[str, Section] = {}
    for number, section in enumerate(sections):
        anchor = "-".join(re.findall(r"[a-z0-9]+", mask_emails(section.title).lower()))
        anchors[f"{anchor}-{number}" if anchor in {"", "overview", "figures", *anchors} else anchor] = section
    return anchors
