"""A run from the command line, with its steps shown as they go."""

import time
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from clv_assets.cli.summary import summarise
from clv_assets.core.locations import DATABASE, REPORT
from clv_assets.core.results import Results, open_database
from clv_assets.launch import Launch

LONG_STEP_SECONDS = 2


def run_and_summarise(launch: Launch, out: Path, *, replace: bool = False) -> None:
    project = launch.project(out)
    started = time.monotonic()
    with _Steps() as steps:
        # Imported here so that the seconds it takes show as progress.
        from clv_assets.definitions import DOMAINS
        from clv_assets.release.graph import Graph
        from clv_assets.runner import materialize

        materialize(project, out, replace=replace, on_step=steps.begin)
    launch.remember(out)
    console = Console(markup=False, highlight=False, emoji=False, width=None if Console().is_terminal else 120)
    with open_database(out) as connection:
        results = Results(connection, project)
        summarise(console, results, Graph(DOMAINS, project).headlines(results))
    console.print(f"\nPublished in {time.monotonic() - started:.0f} s.", style="bold")
    console.print(f"  Report    {out / REPORT}\n  Database  {out / DATABASE}", soft_wrap=True)


class _Steps(Progress):
    """A spinner on a terminal, and everywhere a line for each step that took long."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._step, self._since = "starting", time.monotonic()
        self._task = self.add_task(self._step, total=None)

    def begin(self, step: str) -> None:
        if (seconds := time.monotonic() - self._since) >= LONG_STEP_SECONDS:
            print(f"{self._step} ({seconds:.0f} s)", flush=True)
        self._step, self._since = step.replace("_", " "), time.monotonic()
        self.reset(self._task, description=self._step)
