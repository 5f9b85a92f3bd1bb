"""Keep Dagster's record of runs true and bounded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

KEPT_RUNS = 60


def tidy_runs(instance: dg.DagsterInstance, out: Path) -> None:
    """Only in the output folder's own Dagster store. A shared deployment has its own policy."""
    if instance.is_ephemeral or Path(instance.root_directory).resolve() != out / "dagster":
        return
    for run in instance.get_runs()[KEPT_RUNS:]:
        instance.compute_log_manager.delete_logs(prefix=[run.run_id])
        instance.delete_run(run.run_id)
        # SQLite keeps a file for each run's events, which Dagster empties but leaves.
        for file in (out / "dagster" / "history" / "runs").glob(f"{run.run_id}.db*"):
            file.unlink()


@contextmanager
def on_record(instance: dg.DagsterInstance, out: Path, run_id: str) -> Iterator[None]:
    """Note which run holds the folder. One that never let go was killed, and would show as running for ever."""
    holder = out / ".holder"
    if holder.exists() and (killed := instance.get_run_by_id(holder.read_text())) and not killed.is_finished:
        instance.report_run_failed(killed, "The run's process ended before the run did.")
    holder.write_text(run_id)
    yield
    holder.unlink()
