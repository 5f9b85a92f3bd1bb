"""What a run prints when it has published."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from clv_assets.cli.common import printable
from clv_assets.core.results import Results
from clv_assets.core.sections import Headline


def summarise(console: Console, results: Results, headlines: list[Headline]) -> None:
    def show(title: str, rows: list[tuple[str, ...]], about: str | None = None) -> None:
        if rows:
            grid = Table.grid(padding=(0, 2))
            for row in rows:
                grid.add_row(*(Text(printable(cell), overflow="fold") for cell in row))
            console.print(f"\n{printable(title)}", style="bold")
            if about:
                console.print(printable(about), style="dim")
            console.print(Padding(grid, (0, 0, 0, 2), expand=False))

    notes = results.df("SELECT * FROM notes")
    aside = results.df("SELECT * FROM input_summary WHERE status <> 'accepted' ORDER BY input DESC, rows DESC")
    show("How the input was read", [(it.topic, it.note) for it in notes[notes["level"] == "input"].itertuples()])
    show("Set aside", [(it.input, f"{it.rows:,} rows", it.status.replace("_", " ")) for it in aside.itertuples()])
    show("Warnings", [(note,) for note in notes["note"][notes["level"] == "warning"].unique()])
    title = f"{results.project.name}, as of {results.as_of}" if results.as_of else str(results.project.name)
    show(title, [(it.label, it.value, it.detail) for it in headlines], results.project.about)
