"""Run a project's job in this process, as Dagster's UI would."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import uuid4

import dagster as dg

from clv_assets.core.dagster_home import dagster_home
from clv_assets.core.errors import InputError
from clv_assets.core.event_log import kept_open
from clv_assets.core.holding import locked
from clv_assets.core.project import Project
from clv_assets.definitions import JOB, build_definitions, run_config
from clv_assets.operations.alerts import send_alert

# How DuckDB, SQLite and the system say that the disk is full.
_DISK_FULL = ("No space left on device", "disk is full", "Disk quota exceeded", "disk I/O error", "File too large")


def materialize(
    project: Project,
    out: Path,
    only: Sequence[str] | None = None,
    *,
    replace: bool = False,
    on_step: Callable[[str], None] = lambda _: None,
) -> None:
    """Materialise every asset, or `only` those named. `on_step` hears of each step as it starts."""
    out, run_id, failed_checks = out.resolve(), str(uuid4()), list[str]()

    def listen(entry: dg.EventLogEntry) -> None:
        if event := entry.dagster_event:
            if event.is_step_start:
                on_step(str(event.step_key))
            elif event.event_type is dg.DagsterEventType.ASSET_CHECK_EVALUATION:
                verdict = event.asset_check_evaluation_data
                if not verdict.passed and verdict.blocking:
                    failed_checks.append(str(verdict.metadata["problems"].value))

    job = build_definitions(project, out).resolve_job_def(JOB)
    selection = [dg.AssetKey(name) for name in only] if only else None
    try:
        with locked(out), dg.DagsterInstance.from_config(str(dagster_home(out))) as instance:
            instance.add_event_listener(run_id, listen)
            with kept_open(instance, run_id):
                job.execute_in_process(run_config(replace=replace), instance, run_id=run_id, asset_selection=selection)
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except Exception as error:
        fault = _explained(error, failed_checks, out)
        undelivered = send_alert(project, run_id, str(fault or repr(error)))
        if fault is None:
            raise
        raise InputError("\n".join(filter(None, [fault, undelivered]))) from None


def _explained(error: BaseException | None, failed_checks: list[str], out: Path) -> str | None:
    """The message for a fault that the user can mend. Dagster wraps what resources and I/O managers raise."""
    if failed_checks:
        return "\n".join([*failed_checks, "Nothing was published."])
    seen = []
    while error and error not in seen:  # Dagster's chains can be circles.
        seen.append(error)
        if isinstance(error, InputError):
            return str(error)
        if any(words in str(error) for words in _DISK_FULL):
            free = shutil.disk_usage(out).free // 2**20
            return f"The disk has no space left for {out} ({free:,} MB free), so nothing was published. Free some."
        error = error.__cause__ or error.__context__
    return None
