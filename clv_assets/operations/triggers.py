"""What starts a run: the clock, or a changed input file."""

import time

import dagster as dg

from clv_assets.core.errors import InputError
from clv_assets.core.fingerprints import digest
from clv_assets.core.inputs.sources.files import named_files
from clv_assets.core.project import Project

# A file that changed a moment ago may still be being written.
SETTLE_SECONDS = 60


def daily_schedule(project: Project, job: str) -> dg.ScheduleDefinition:
    hour, minute = map(int, project.schedule.time.split(":"))
    return dg.ScheduleDefinition(
        name="daily",
        description="Reads the inputs again and publishes. [schedule] in the project file sets the time.",
        job_name=job,
        cron_schedule=f"{minute} {hour} * * *",
        execution_timezone=project.schedule.timezone or project.timezone or "UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def input_sensor(project: Project, job: str) -> dg.SensorDefinition:
    @dg.sensor(
        job_name=job,
        description="Starts a run when an input file has changed and then been left alone for a minute.",
        minimum_interval_seconds=SETTLE_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def input_changed(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        try:
            stats = {file: file.stat() for pattern in project.input_paths for file in named_files(pattern).values()}
        except (InputError, FileNotFoundError) as missing:
            context.update_cursor("missing")
            return dg.SkipReason(str(missing))
        if any(0 <= time.time() - stat.st_mtime < SETTLE_SECONDS for stat in stats.values()):
            return dg.SkipReason("An input file is still changing.")
        state, before = digest(*((str(file), it.st_size, it.st_mtime_ns) for file, it in stats.items())), context.cursor
        context.update_cursor(state)
        return dg.RunRequest() if before and state != before else dg.SkipReason("No input file has changed.")

    return input_changed
