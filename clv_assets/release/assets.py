"""The `release` asset."""

import os
from collections.abc import Sequence

import dagster as dg

from clv_assets.core.locations import DAGSTER_PORT, DATABASE, REPORT
from clv_assets.core.store import Store
from clv_assets.core.tracking import Tracker
from clv_assets.release.graph import Graph
from clv_assets.release.publish import publish


def release_asset(graph: Graph) -> dg.AssetsDefinition:
    @dg.asset(deps=_last_of(graph.assets), group_name="results", kinds={"duckdb", "plotly"})
    def release(
        context: dg.AssetExecutionContext, store: dg.ResourceParam[Store], tracker: dg.ResourceParam[Tracker]
    ) -> dg.MaterializeResult:
        """Publishes clv.duckdb and report.html in one step, unless an asset is stale or failed a blocking check."""
        tables = publish(graph, store, tracker, context.run.run_id)
        report_port = int(os.environ.get("CLV_PORT", DAGSTER_PORT)) + 1
        return dg.MaterializeResult(
            metadata={
                "report": dg.MetadataValue.path(store.out / REPORT),
                "report, under clv ui": dg.MetadataValue.url(f"http://127.0.0.1:{report_port}/{REPORT}"),
                "database": dg.MetadataValue.path(store.out / DATABASE),
                **{f"{name}: rows": rows for name, rows in tables.items()},
            }
        )

    return release


def _last_of(assets: Sequence[dg.AssetsDefinition]) -> list[dg.AssetKey]:
    """The others are upstream of these, and drawing them too would bury the graph in lines."""
    upstream = {key for asset in assets for key in asset.dependency_keys}
    return [asset.key for asset in assets if asset.key not in upstream]
