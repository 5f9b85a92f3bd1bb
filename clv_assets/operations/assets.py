"""The assets that tie a run to the ones before it."""

import dagster as dg
from pydantic import Field

from clv_assets.core.checks import Check
from clv_assets.core.domain import Domain, Returned, inputs_if, only_with
from clv_assets.core.project import Project
from clv_assets.core.releases import Releases
from clv_assets.core.results import Results
from clv_assets.core.sections import Grid, Section
from clv_assets.core.store import Outputs, Store
from clv_assets.operations.checks import data_is_recent, forecasts_hold_up, last_day_is_complete, no_period_is_missing
from clv_assets.operations.continuity import compare, input_continues_the_last_run
from clv_assets.operations.tables import SCORE_HISTORY, SCORE_OUTCOMES
from clv_assets.operations.track_record import outcomes, scores_of_the_month
from clv_assets.purchases.history import History


class Consent(dg.Config):
    replace: bool = Field(False, description="Publish even if the input has shrunk, or is another business's.")


def _continuity(project: Project) -> dg.AssetsDefinition:
    ins = inputs_if(
        transactions=project.transactions,
        customers=project.customers,
        events=project.events,
        subscribers=project.subscriptions,
        prospects=project.prospects,
    )

    @dg.asset(ins=ins, group_name="operations")
    def continuity(config: Consent, store: dg.ResourceParam[Store], **inputs: Outputs) -> Returned:
        """Compares the input with the last release's, so that another business or half an export cannot replace it."""
        return compare(inputs, store, replace=config.replace)

    return continuity


@dg.asset(group_name="operations", kinds={"duckdb"})
@only_with("purchases")
def track_record(
    customer_scores: Outputs, purchases: Outputs, continuity: Outputs, store: dg.ResourceParam[Store]
) -> Returned:
    """This month's scores for the record, and how those published in earlier months turned out."""
    history = History.of(purchases)
    tables: Returned = {"score_history": scores_of_the_month(customer_scores.table("customer_scores"), history)}
    if continuity.row("continuity")["continues"] and (earlier := Releases(store.out).history("score_history")):
        tables["score_outcomes"] = outcomes(earlier, history)
    return tables


def _sections(results: Results) -> list[Section]:
    if not results.has("score_outcomes"):
        return []
    rows = results.df("SELECT * FROM score_outcomes ORDER BY as_of DESC, horizon_months").dropna(axis=1, how="all")
    miss = (rows["expected_purchases"] - rows["actual_purchases"]).abs().sum() / max(rows["actual_purchases"].sum(), 1)
    formats = {name: "money" if "revenue" in name else "count" for name in rows.columns[2:]}
    title = f"Forecasts published from this folder missed the number of purchases by {miss:.0%}"
    return [Section("Published forecasts, and what happened", [Grid(title, rows, formats)], order=35)]


DOMAIN = Domain(
    assets=lambda project: [_continuity(project), *([track_record] if project.transactions else [])],
    tables=(SCORE_HISTORY, SCORE_OUTCOMES),
    checks=(
        Check("continuity", input_continues_the_last_run),
        Check("purchases", data_is_recent, blocking=False),
        Check("purchases", last_day_is_complete, blocking=False),
        Check("purchases", no_period_is_missing, blocking=False),
        Check("track_record", forecasts_hold_up, blocking=False),
    ),
    sections=_sections,
)
