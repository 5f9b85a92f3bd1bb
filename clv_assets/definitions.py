"""The graph for a project: assets, checks, job, schedule and resources."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from clv_assets.acquisition.assets import DOMAIN as ACQUISITION
from clv_assets.brands.assets import DOMAIN as BRANDS
from clv_assets.core.io_manager import StoreIOManager
from clv_assets.core.project import Project, load_project
from clv_assets.core.session import hold
from clv_assets.core.store import Store
from clv_assets.core.tracking import Tracker
from clv_assets.forecasts.assets import DOMAIN as FORECASTS
from clv_assets.insights.assets import DOMAIN as INSIGHTS
from clv_assets.purchase_models.assets import DOMAIN as PURCHASE_MODELS
from clv_assets.purchases.assets import DOMAIN as PURCHASES
from clv_assets.release.assets import release_asset
from clv_assets.release.graph import Graph
from clv_assets.subscriptions.assets import DOMAIN as SUBSCRIPTIONS
from clv_assets.valuation.assets import DOMAIN as VALUATION

DOMAINS = (PURCHASES, PURCHASE_MODELS, FORECASTS, SUBSCRIPTIONS, BRANDS, INSIGHTS, ACQUISITION, VALUATION)
JOB = "clv"


def build_definitions(project: Project | str | Path, out: str | Path) -> dg.Definitions:
    """Everything that Dagster needs to run `project` into the folder `out`. Reads no data."""
    project = project if isinstance(project, Project) else load_project(project)
    graph = Graph(DOMAINS, project)
    job = dg.define_asset_job(JOB, description="From the inputs to a published release.")
    return dg.Definitions(
        assets=[*graph.assets, release_asset(graph)],
        asset_checks=[check.definition() for check in graph.checks],
        jobs=[job],
        schedules=[_daily(project)],
        resources=_resources(project, Path(out).resolve()),
        # A process for each step would spend longer importing than working.
        executor=dg.in_process_executor,
    )


def _daily(project: Project) -> dg.ScheduleDefinition:
    hour, minute = map(int, project.schedule.time.split(":"))
    return dg.ScheduleDefinition(
        name="daily",
        job_name=JOB,
        cron_schedule=f"{minute} {hour} * * *",
        execution_timezone=project.schedule.timezone or project.timezone or "UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def _resources(project: Project, out: Path) -> dict[str, object]:
    @dg.resource(description="The output folder, held for the length of a run.")
    def store() -> Iterator[Store]:
        with hold(out, project) as held:
            yield held

    @dg.io_manager(required_resource_keys={"store"}, description="Parquet and model files, with fits in MLflow.")
    def io_manager(context: dg.InitResourceContext) -> StoreIOManager:
        run_id = context.run.run_id if context.run else ""
        return StoreIOManager(context.resources.store, Tracker(out, project.name or "clv", run_id))

    return {"project": dg.ResourceDefinition.hardcoded_resource(project), "store": store, "io_manager": io_manager}
