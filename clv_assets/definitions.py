"""The graph for a project: assets, checks, job, schedule and resources."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagster as dg

from clv_assets.acquisition.assets import DOMAIN as ACQUISITION
from clv_assets.brands.assets import DOMAIN as BRANDS
from clv_assets.core.event_log import kept_open
from clv_assets.core.holding import hold, locked
from clv_assets.core.io_manager import StoreIOManager
from clv_assets.core.project import Project, load_project
from clv_assets.core.store import Store
from clv_assets.core.tracking import Tracker
from clv_assets.forecasts.assets import DOMAIN as FORECASTS
from clv_assets.insights.assets import DOMAIN as INSIGHTS
from clv_assets.operations.alerts import failure_sensor
from clv_assets.operations.assets import DOMAIN as OPERATIONS
from clv_assets.operations.housekeeping import on_record, tidy_runs, tidy_scratch
from clv_assets.operations.pruning import prune_fits
from clv_assets.operations.triggers import daily_schedule, input_sensor
from clv_assets.purchase_models.assets import DOMAIN as PURCHASE_MODELS
from clv_assets.purchases.assets import DOMAIN as PURCHASES
from clv_assets.release.assets import release_asset
from clv_assets.release.graph import Graph
from clv_assets.subscriptions.assets import DOMAIN as SUBSCRIPTIONS
from clv_assets.valuation.assets import DOMAIN as VALUATION

DOMAINS = (PURCHASES, PURCHASE_MODELS, FORECASTS, SUBSCRIPTIONS, BRANDS, INSIGHTS, ACQUISITION, VALUATION, OPERATIONS)
JOB = "clv"
# The schedule and the sensor can both start a run. The second waits its turn.
WAIT_SECONDS = 3600


def build_definitions(project: Project | str | Path, out: str | Path) -> dg.Definitions:
    """Everything that Dagster needs to run `project` into the folder `out`.

    It reads no data, so a data file given in place of a project file is taken to hold orders.
    """
    project = project if isinstance(project, Project) else load_project(project)
    graph = Graph(DOMAINS, project)
    job = dg.define_asset_job(JOB, description="From the inputs to a published release.")
    return dg.Definitions(
        assets=[*graph.assets, release_asset(graph)],
        asset_checks=[check.definition() for check in graph.checks],
        jobs=[job],
        schedules=[daily_schedule(project, JOB)],
        sensors=[input_sensor(project, JOB), *([failure_sensor(project)] if project.alerts.webhook else [])],
        resources=_resources(project, Path(out).resolve()),
        # A process for each step would spend longer importing than working.
        executor=dg.in_process_executor,
    )


def run_config(*, replace: bool) -> dict[str, Any]:
    """For a run that we start ourselves. Dagster would print a traceback for faults that users can mend."""
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    return quiet | ({"ops": {"continuity": {"config": {"replace": True}}}} if replace else {})


def _resources(project: Project, out: Path) -> dict[str, object]:
    @dg.resource(description="The output folder, held for the length of a run.")
    def store(context: dg.InitResourceContext) -> Iterator[Store]:
        assert context.instance
        assert context.run
        with (
            locked(out, WAIT_SECONDS),
            kept_open(context.instance, context.run.run_id),
            on_record(context.instance, out, context.run.run_id),
            hold(out, project) as held,
        ):
            tidy_runs(context.instance, out)
            tidy_scratch(out)
            prune_fits(out)
            yield held

    @dg.resource(description="MLflow, in the output folder or at MLFLOW_TRACKING_URI.")
    def tracker(context: dg.InitResourceContext) -> Tracker:
        assert context.run
        return Tracker(out, project.name or JOB, context.run.run_id)

    @dg.io_manager(required_resource_keys={"store", "tracker"}, description="Parquet and model files.")
    def io_manager(context: dg.InitResourceContext) -> StoreIOManager:
        return StoreIOManager(context.resources.store, context.resources.tracker)

    settings = dg.ResourceDefinition.hardcoded_resource(project, "The project file.")
    return {"project": settings, "store": store, "tracker": tracker, "io_manager": io_manager}
