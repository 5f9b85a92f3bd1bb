"""From stored assets to a release."""

import shutil
from collections import defaultdict
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.locations import DATABASE, REPORT
from clv_assets.core.releases import FORMAT_VERSION, Releases
from clv_assets.core.results import Results, open_database
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Query, Table, quoted, scratch_path
from clv_assets.core.store import Store
from clv_assets.core.tables import TableDef
from clv_assets.core.warehouse import write_database
from clv_assets.release.graph import Graph
from clv_assets.report.page import render


def publish(graph: Graph, store: Store, run_id: str) -> dict[str, int]:
    """Returns the row count of each published table."""
    _refuse_unfit_assets(graph, store)
    releases, now = Releases(store.out), datetime.now(UTC).replace(tzinfo=None)
    parts = _published_parts(graph, store)
    parts["runs"].append(_stored(_this_run(graph, store, run_id, now)))
    (draft := scratch_path()).mkdir()
    (draft / "history").mkdir()
    for name, definition in graph.tables.items():
        if definition.carried_over and (whole := _with_history(definition, parts.get(name, []), releases)):
            shutil.copyfile(whole.path, draft / "history" / f"{name}.parquet")
            parts[name] = [whole]
    write_database(draft / DATABASE, graph.tables, parts)
    with open_database(draft) as connection:
        results = Results(connection, store.project)
        page = render(results, graph.headlines(results), graph.sections(results))
    (draft / REPORT).write_text(page, encoding="utf-8")
    releases.publish(draft, f"{now:%Y%m%dT%H%M%S}-{run_id[:8]}")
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


def _with_history(definition: TableDef, parts: list[Table], releases: Releases) -> Table | None:
    whole = releases.history(definition.name)
    key = ", ".join(map(quoted, definition.key))
    for part in parts:
        merge = f"FROM earlier UNION ALL BY NAME FROM part ANTI JOIN earlier USING ({key})"
        whole = Query(merge, earlier=whole, part=part).table() if whole else Query("FROM part", part=part).table()
    return whole


def _stored(frame: pd.DataFrame) -> Table:
    return Query("SELECT * FROM frame", frame=frame).table()
