"""Prospects, their scores and the funnel."""

from typing import Any

import dagster as dg
import pandas as pd

from clv_assets.acquisition import report
from clv_assets.acquisition.funnel import funnel_table
from clv_assets.acquisition.reading import read_prospects
from clv_assets.acquisition.scoring import score_prospects
from clv_assets.acquisition.tables import TABLES
from clv_assets.core.domain import Domain, Returned, inputs_if
from clv_assets.core.project import Project
from clv_assets.core.reading import accounting
from clv_assets.core.sql import Query

CAME_BACK = {"rfm": "frequency > 0", "subscription_scores": "tenure_months > billing_months"}


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    if not (settings := project.prospects):
        return []

    @dg.asset(group_name="inputs", kinds={"duckdb"})
    def prospects() -> Returned:
        """One row a prospect, whether or not they converted."""
        reading, rows = read_prospects(settings, project.today(), project.timezone)
        return {"prospects": rows} | accounting("prospects", reading)

    @dg.asset(group_name="acquisition", kinds={"mlflow"})
    def prospect_scores(prospects: pd.DataFrame) -> Returned:
        """A logistic model of who converts, Heckman's two steps for their value, and prospects ranked by both."""
        return score_prospects(prospects, settings)

    @dg.asset(
        group_name="acquisition", ins=inputs_if(rfm=project.transactions, subscription_scores=project.subscriptions)
    )
    def funnel(prospects: pd.DataFrame, **inputs: Any) -> Returned:
        """Conversion and drop-off at each stage, on into repeat purchase and advocacy."""
        if "stage" not in prospects:
            return {}
        selects = [f"SELECT customer_id, {CAME_BACK[name]} AS came_back FROM {name}" for name in inputs]
        tables = {name: outputs.table(name) for name, outputs in inputs.items()}
        customers = Query(" UNION ALL ".join(selects), **tables) if inputs else None
        return {"funnel": funnel_table(prospects, settings.stages, customers)}

    return [prospects, prospect_scores, funnel]


DOMAIN = Domain(_assets, TABLES, headlines=report.headlines, sections=report.sections)
