"""Keep Dagster's record of runs true and bounded, and clear up after killed runs."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from sqlalchemy import text

from clv_assets.core.folder import SCRATCH_PREFIX

KEPT_RUNS = 60
ABANDONED_AFTER_SECONDS = 24 * 3600


def tidy_scratch(out: Path) -> None:
    """Newer ones may belong to this run's command, or to another that is starting."""
    for scratch in out.glob(f"{SCRATCH_PREFIX}*"):
        with suppress(FileNotFoundError):
            if time.time() - scratch.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                shutil.rmtree(scratch, ignore_errors=True)


def tidy_runs(instance: dg.DagsterInstance, out: Path) -> None:
    """Only in the output folder's own Dagster store. A shared deployment has its own policy."""
    if instance.is_ephemeral or Path(instance.root_directory).resolve() != out / "dagster":
        return
    runs = instance.get_runs()
    in_use = {snapshot for run in runs[:KEPT_RUNS] for snapshot in _snapshots(run)}
    for run in runs[KEPT_RUNS:]:
        instance.compute_log_manager.delete_logs(prefix=[run.run_id])
        instance.delete_run(run.run_id)
        # Dagster leaves the run's emptied file of events, and 150 kB of check results and snapshots.
        for file in (out / "dagster" / "history" / "runs").glob(f"{run.run_id}.db*"):
            file.unlink()
        with instance.event_log_storage.index_connection() as events:  # type: ignore[attr-defined]
            events.execute(text("DELETE FROM asset_check_executions WHERE run_id = :id"), {"id": run.run_id})
        with instance.run_storage.connect() as record:  # type: ignore[attr-defined]
            for snapshot in _snapshots(run) - in_use:
                record.execute(text("DELETE FROM snapshots WHERE snapshot_id = :id"), {"id": snapshot})


def _snapshots(run: dg.DagsterRun) -> set[str | None]:
    return {run.job_snapshot_id, run.execution_plan_snapshot_id}


@contextmanager
def on_record(instance: dg.DagsterInstance, out: Path, run_id: str) -> Iterator[None]:
    """Note which run holds the folder. One that never let go was killed, and would show as running for ever."""
    holder = out / ".holder"
    if holder.exists() and (killed := instance.get_run_by_id(holder.read_text())) and not killed.is_finished:
        instance.report_run_failed(killed, "The run's process ended before the run did.")
    holder.write_text(run_id)
    yield
    holder.unlink()
