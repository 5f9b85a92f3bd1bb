"""From stored assets to a release."""

from collections import defaultdict
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.folder import FORMAT_VERSION
from clv_assets.core.locations import REPORT
from clv_assets.core.releases import Releases
from clv_assets.core.results import Results, open_database
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Query, Table, quoted
from clv_assets.core.store import Store
from clv_assets.core.tracking import Tracker
from clv_assets.core.warehouse import write_database
from clv_assets.release.graph import Graph
from clv_assets.report.page import render


def publish(graph: Graph, store: Store, tracker: Tracker, run_id: str) -> dict[str, int]:
    """Returns the row count of each published table."""
    _refuse_unfit_assets(graph, store)
    releases, now = Releases(store.out), datetime.now(UTC).replace(tzinfo=None)
    parts = _published_parts(graph, store)
    parts["runs"].append(_stored(_this_run(graph, store, run_id, now)))
    draft = releases.draft(f"{now:%Y%m%dT%H%M%S.%f}-{run_id[:8]}")
    continuity = store["continuity"].row("continuity")
    carried = _carried_over(graph, parts, releases if continuity["continues"] else None)
    parts |= {name: [table] for name, table in carried.items()}
    (draft / "history").mkdir()
    kept = {name: table for name, table in store["continuity"].tables.items() if name.startswith("kept_")}
    for name, table in (carried | kept).items():
        table.copy_to(draft / "history" / f"{name}.parquet")
    write_database(draft, graph.tables, parts, releases.pattern(draft) if store.project.engine == "spark" else None)
    with open_database(draft) as connection:
        results = Results(connection, store.project)
        page = render(results, graph.headlines(results), graph.sections(results))
    (draft / REPORT).write_text(page, encoding="utf-8")
    _register_champions(parts.get("model_fits", []), tracker)
    if continuity["keep_last_release"]:
        releases.keep_current()
    releases.publish(draft)
    return {name: sum(map(len, tables)) for name, tables in parts.items()}


def _refuse_unfit_assets(graph: Graph, store: Store) -> None:
    """Dagster lets a run that selects only the last assets pass over stale or failed ones."""
    if stale := [f"{name} {reason}" for name in graph.names if (reason := store.staleness(name))]:
        advice = "Materialise these and everything downstream of them."
        raise InputError("\n  ".join([f"Nothing was published. {advice}", *stale]))
    blocking = [check for check in graph.checks if check.blocking]
    if failed := [f"{it.asset}, {it.name}: {problem}" for it in blocking for problem in it.problems(store)]:
        raise InputError("\n  ".join(["Nothing was published, since a check failed.", *failed]))


def _published_parts(graph: Graph, store: Store) -> dict[str, list[Table]]:
    parts = defaultdict(list)
    for asset in graph.names:
        for name, table in store[asset].tables.items():
            if name in graph.tables:
                parts[name].append(table)
    for check in graph.checks:
        if problems := check.problems(store):
            parts["notes"].append(_stored(notes(check.asset, problems, "warning")))
    return parts


def _this_run(graph: Graph, store: Store, run_id: str, now: datetime) -> pd.DataFrame:
    """An asset that knows the run's as_of or currency says so in a one-row table named `period` or `read_on`."""

    def first(table: str, column: str) -> object:
        rows = (store[asset].row(table) for asset in graph.names if table in store[asset])
        return next((row[column] for row in rows if row.get(column)), None)

    run = {
        "run_id": run_id,
        "finished_at": now,
        "as_of": first("period", "as_of") or store.project.as_of,
        "currency": store.project.currency or first("read_on", "currency"),
        "version": version("clv-assets"),
        "format_version": FORMAT_VERSION,
    }
    return pd.DataFrame([run]).astype({"as_of": "datetime64[s]", "currency": "string"})


def _carried_over(graph: Graph, parts: dict[str, list[Table]], earlier: Releases | None) -> dict[str, Table]:
    """The tables that grow from run to run, each with this run's rows added to the last release's."""
    carried = {}
    for name, definition in graph.tables.items():
        if key := ", ".join(map(quoted, definition.carried_over)):
            merge = f"FROM whole UNION ALL BY NAME FROM part ANTI JOIN whole USING ({key})"
            whole = earlier.history(name) if earlier else None
            for part in parts.get(name, []):
                whole = part if whole is None else Query(merge, whole=whole, part=part).table()
            if whole is not None:
                carried[name] = whole
    return carried


def _register_champions(fits: list[Table], tracker: Tracker) -> None:
    """Not when they are fitted, since a run that goes on to fail must leave the alias where it was."""
    for table in fits:
        for fit in table.df().query("champion").itertuples():
            tracker.register(fit.model, fit.mlflow_run_id)


def _stored(frame: pd.DataFrame) -> Table:
    return Query("SELECT * FROM frame", frame=frame).table()
