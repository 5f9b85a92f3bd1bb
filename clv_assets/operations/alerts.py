"""Tell somebody that a run failed."""

import html
import os

import dagster as dg
import requests

from clv_assets.core.privacy import mask_emails
from clv_assets.core.project import Project

TIMEOUT_SECONDS = 10


def send_alert(project: Project, run_id: str, cause: str) -> str | None:
    """Returns what went wrong with the call, if anything did. The URL is a secret, so that never repeats it."""
    if not project.alerts.webhook:
        return None
    # Later lines and examples may show customers' rows. Chat services read <...> as links and mentions.
    cause = mask_emails(cause.strip().partition("\n")[0].partition(", such as [")[0])
    text = f"The CLV run of {project.name} failed, and the last results still stand. {cause}"
    message = {"text": html.escape(text, quote=False), "project": project.name, "run_id": run_id, "cause": cause}
    try:
        url = os.path.expandvars(project.alerts.webhook.get_secret_value())
        requests.post(url, json=message, timeout=TIMEOUT_SECONDS).raise_for_status()
    except requests.RequestException as error:
        return f"The webhook under [alerts] could not be called ({type(error).__name__})."
    return None


def failure_sensor(project: Project) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        description="Calls the webhook when a run that Dagster launched has failed.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def run_failed(context: dg.RunFailureSensorContext) -> None:
        if fault := send_alert(project, context.dagster_run.run_id, _cause(context)):
            raise dg.Failure(fault)

    return run_failed


def _cause(context: dg.RunFailureSensorContext) -> str:
    """Of a check that failed, Dagster's error gives only the name."""
    for entry in context.instance.all_logs(context.dagster_run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION):
        verdict = entry.get_dagster_event().asset_check_evaluation_data
        if verdict.blocking and not verdict.passed:
            return str(verdict.metadata["problems"].value)
    error = next((event.step_failure_data.error for event in context.get_step_failure_events()), None)
    while error and error.cause:
        error = error.cause
    return error.message if error else context.failure_event.message or ""
