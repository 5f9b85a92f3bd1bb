"""Which forecast was published, and why."""

import pandas as pd

from clv_assets.core.shared_tables import notes
from clv_assets.forecasts.candidates import Fitted
from clv_assets.forecasts.dates import DAYS_BEFORE_FIRST_BACKTEST
from clv_assets.forecasts.forecaster import Forecaster
from clv_assets.forecasts.forecasting import TRACK_RECORD_MONTHS

TOPIC, DETAILS = "forecast", "candidates"


def blend_table(forecaster: Forecaster) -> pd.DataFrame:
    parts = {"purchases": forecaster.candidates.baseline.weights, "who buys": forecaster.blend.weights}
    rows = [(role, model, weight) for role, weights in parts.items() for model, weight in weights.items()]
    return pd.DataFrame(rows, columns=["role", "model", "weight"])


def explain(fitted: Fitted, forecaster: Forecaster, backtested: bool, clv_months: int) -> pd.DataFrame:
    """Rows for `notes`."""
    warnings, remarks = [], []
    if fitted.simple_because:
        warnings.append(
            f"The forecast comes from a simple model, since {fitted.simple_because}. It learns how often customers "
            "buy, and assumes that half of them leave within a year. Treat values beyond a few months as rough."
        )
    elif "bg_bb" in forecaster.candidates.baseline.weights:
        remarks.append("Purchases are forecast by `bg_bb`, since the project says that there is one chance a period.")
    else:
        remarks.append(
            f"Purchases are forecast by {_shares(forecaster.candidates.baseline.weights)}: the purchase models share "
            "the forecast by how well each explains the history."
        )
    if not backtested:
        warnings.append(
            f"The forecast has no track record yet. A backtest needs a month start with {DAYS_BEFORE_FIRST_BACKTEST} "
            "days of history before it and a whole month after."
        )
    if forecaster.candidates.learners:
        why = (
            f"weighted by their log loss over up to {TRACK_RECORD_MONTHS} earlier months" if backtested else "unweighed"
        )
        remarks.append(f"Who will buy is forecast by {_shares(dict(forecaster.blend.weights))}, {why}.")
    if clv_months > (months := forecaster.history_months):
        remarks.append(
            f"CLV looks {clv_months} months ahead from {months:.0f} of history, so its later part is extrapolated."
        )
    if months < 13:
        remarks.append("Until a month has been seen twice, a season can be mistaken for growth or decline.")
    details = []
    for reason in dict.fromkeys(fitted.left_out.values()):
        names = ", ".join(f"`{name}`" for name, why in fitted.left_out.items() if why == reason)
        details.append(f"Left out: {names}, since {reason}.")
    if attributes := fitted.candidates.encoding.attributes:
        details += [f"Covariates: {note}" for note in attributes.notes]
    for name in ("cox", "logistic"):
        if (learner := fitted.candidates.learners.get(name)) and (dropped := learner.scaling.dropped):
            details.append(f"`{name}` dropped features that are constant or repeat others: {', '.join(dropped)}.")
    missing = ["In forecasts, a customer without covariates counts as average."] if attributes else []
    parts = [
        notes(TOPIC, warnings, "warning"),
        notes(TOPIC, remarks),
        notes(DETAILS, details),
        notes("missing attributes", missing),
    ]
    return pd.concat(parts, ignore_index=True)


def _shares(weights: dict[str, float]) -> str:
    return ", ".join(f"`{name}` ({weight:.0%})" for name, weight in sorted(weights.items(), key=lambda it: -it[1]))
