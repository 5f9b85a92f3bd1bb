"""The tables that several domains add rows to."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

from clv_assets.core.tables import Column, TableDef, day, flag, integer, money, number, probability, text

RUNS = TableDef(
    "runs",
    "One row for each run that published into this folder.",
    ("run_id",),
    {
        "run_id": text("Dagster's id of the run."),
        "finished_at": Column("TIMESTAMP", "When it published, in UTC."),
        "as_of": day("The first day of the future. NULL where the input has no dates.", optional=True),
        "currency": text("The currency of all amounts, where known.", optional=True),
        "version": text("The version of clv-assets."),
        "format_version": integer("The version of this file's format."),
    },
    carried_over=("run_id",),
)
NOTES = TableDef(
    "notes",
    "What the run has to say: how inputs were read, what was left out, and what to be careful of.",
    (),
    {
        "topic": text("What the note is about."),
        "level": text("`input` says how an input was read, `warning` needs attention, and `info` is for the record."),
        "note": text("The note."),
    },
)
INPUT_SUMMARY = TableDef(
    "input_summary",
    "One row for each input and status. The rows add up to the input's.",
    ("input", "status"),
    {
        "input": text("The section of the project file."),
        "status": text("`accepted`, or the reason for setting the rows aside."),
        "rows": integer("How many rows."),
        "amount": money("Their net amount, where it could be read.", optional=True),
    },
)
REJECTED_ROWS = TableDef(
    "rejected_rows",
    "One row for each input row that the reader set aside.",
    (),
    {
        "input": text("The section of the project file."),
        "file": text("The file or query that the row came from."),
        "row_number": integer("Its row there.", optional=True),
        "reason": text("Why it was set aside."),
        "values": text("The row as it was read, as JSON.", optional=True),
    },
)
MODEL_FITS = TableDef(
    "model_fits",
    "One row for each fitted model.",
    ("model",),
    {
        "model": text("The model's name."),
        "log_likelihood": number("At the estimates, where the model has one.", optional=True),
        "converged": flag("Whether the fit converged."),
        "champion": flag("Whether it is part of a published forecast, and so has that alias in MLflow."),
        "mlflow_run_id": text("The MLflow run. Its model is at `runs:/<id>/model`."),
    },
)
MODEL_PARAMETERS = TableDef(
    "model_parameters",
    "One row for each model and parameter. Time in the purchase models is in days.",
    ("model", "parameter"),
    {
        "model": text("The model's name."),
        "parameter": text("The parameter's name."),
        "estimate": number("Its estimate."),
        "std_error": number("Its standard error, where the data determines one.", optional=True),
        "ci_low": number("The low end of its 95% interval.", optional=True),
        "ci_high": number("The high end of its 95% interval.", optional=True),
    },
)
BACKTEST_METRICS = TableDef(
    "backtest_metrics",
    "One row for each past date, horizon, model and metric.",
    ("observation_end", "horizon_months", "model", "metric"),
    {
        "observation_end": day("The date of the forecast. It knew only the days before."),
        "horizon_months": integer("How far it looked ahead."),
        "model": text("The model. `published` is the forecast that users get."),
        "metric": text("What was measured."),
        "value": number("The measure. NULL where it is undefined on that date.", optional=True),
    },
)
SURVIVAL_CURVES = TableDef(
    "survival_curves",
    "One row for each curve, segment and time.",
    ("curve", "segment", "months"),
    {
        "curve": text("What is waited for, such as the next purchase or the end of a subscription."),
        "segment": text("The customers it describes. The whole base is `all`."),
        "months": number("Time since the start."),
        "survival": probability("The share still waiting."),
        "ci_low": probability("The low end of its 95% interval.", optional=True),
        "ci_high": probability("The high end of its 95% interval.", optional=True),
        "at_risk": integer("Customers still observed at that time.", optional=True),
    },
)

SHARED_TABLES = (
    *(RUNS, NOTES, INPUT_SUMMARY, REJECTED_ROWS),
    *(MODEL_FITS, MODEL_PARAMETERS, BACKTEST_METRICS, SURVIVAL_CURVES),
)


def notes(topic: str, texts: Iterable[str], level: Literal["input", "warning", "info"] = "info") -> pd.DataFrame:
    """Rows for the `notes` table."""
    return pd.DataFrame({"topic": topic, "level": level, "note": pd.Series(list(texts), dtype="string")})
