"""What starts a run: the clock, or a changed input file."""

import glob
import time
from pathlib import Path

import dagster as dg

from clv_assets.core.fingerprints import digest
from clv_assets.core.project import Project

# A file that changed a moment ago may still be being written.
SETTLE_SECONDS = 60


def daily_schedule(project: Project, job: str) -> dg.ScheduleDefinition:
    hour, minute = map(int, project.schedule.time.split(":"))
    return dg.ScheduleDefinition(
        name="daily",
        job_name=job,
        cron_schedule=f"{minute} {hour} * * *",
        execution_timezone=project.schedule.timezone or project.timezone or "UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def input_sensor(project: Project, job: str) -> dg.SensorDefinition:
    @dg.sensor(job_name=job, minimum_interval_seconds=SETTLE_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def input_changed(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Starts a run when an input file has changed and then been left alone for a minute."""
        files = sorted(file for pattern in project.input_paths for file in _matches(pattern))
        stats = [file.stat() for file in files]
        if any(0 <= time.time() - stat.st_mtime < SETTLE_SECONDS for stat in stats):
            return dg.SkipReason("An input file is still changing.")
        state, before = digest(*files, *((stat.st_size, stat.st_mtime_ns) for stat in stats)), context.cursor
        context.update_cursor(state)
        return dg.RunRequest() if before and state != before and files else dg.SkipReason("No input file has changed.")

    return input_changed


def _matches(pattern: str) -> list[Path]:
    return [Path(pattern)] if Path(pattern).is_file() else list(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207
