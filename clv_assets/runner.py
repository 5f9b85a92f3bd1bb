"""Run a project's job in this process, as Dagster's UI would."""

from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import uuid4

import dagster as dg

from clv_assets.core.dagster_home import dagster_home
from clv_assets.core.errors import InputError
from clv_assets.core.project import Project
from clv_assets.definitions import JOB, build_definitions

# Dagster would print every event, and a traceback for faults that users can mend. Its UI still has them all.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(
    project: Project, out: Path, only: Sequence[str] | None = None, on_step: Callable[[str], None] = lambda _: None
) -> None:
    """Materialise every asset, or `only` those named. `on_step` hears of each step as it starts."""
    job = build_definitions(project, out).resolve_job_def(JOB)
    run_id, failed_checks = str(uuid4()), []

    def listen(entry: dg.EventLogEntry) -> None:
        if event := entry.dagster_event:
            if event.is_step_start:
                on_step(str(event.step_key))
            elif event.event_type is dg.DagsterEventType.ASSET_CHECK_EVALUATION:
                verdict = event.asset_check_evaluation_data
                if not verdict.passed and verdict.blocking:
                    failed_checks.append(str(verdict.metadata["problems"].value))

    with dg.DagsterInstance.from_config(str(dagster_home(out))) as instance:
        instance.add_event_listener(run_id, listen)
        selection = [dg.AssetKey(name) for name in only] if only else None
        try:
            job.execute_in_process(_QUIET, instance, run_id=run_id, asset_selection=selection)
        except Exception as error:
            if failed_checks:
                raise InputError("\n".join(["Nothing was published, since a check failed.", *failed_checks])) from None
            raise _input_fault(error) or error from None


def _input_fault(error: BaseException | None) -> InputError | None:
    """Dagster wraps what resources and I/O managers raise."""
    while error and not isinstance(error, InputError):
        error = error.__cause__
    return error
