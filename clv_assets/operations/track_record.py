"""Scores as they were published, against what then happened."""

import pandas as pd

from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.operations.continuity import SQL
from clv_assets.operations.tables import HORIZONS, SCORE_HISTORY, SCORE_OUTCOMES
from clv_assets.purchases.history import History


def scores_of_the_month(customer_scores: Table, history: History) -> Query:
    """The release keeps these only if the month has none yet."""
    dated = Query(SQL / "scores_of_the_month.sql", customer_scores=customer_scores, as_of=history.as_of)
    kept = [name for name in SCORE_HISTORY.columns if name in ("month", "as_of", *customer_scores.columns)]
    return Query(f"SELECT {', '.join(kept)} FROM dated", dated=dated)


def outcomes(score_history: Table, history: History) -> pd.DataFrame:
    """One row for each published date and each of its horizons that has ended."""
    rows = []
    for totals in Query(SQL / "forecast_totals.sql", score_history=score_history).df().to_dict("records"):
        for months in HORIZONS:
            as_of, until = totals["as_of"].date(), (totals["as_of"] + pd.DateOffset(months=months)).date()
            if history.first_day <= as_of and until <= history.as_of:
                tables = {"score_history": score_history, "purchases": history.purchases, "refunds": history.refunds}
                actual = RowQuery(SQL / "actuals_since.sql", **tables, as_of=as_of, until=until).row()
                expected = {f"expected_{it}": totals.get(f"expected_{it}_{months}m") for it in ("purchases", "revenue")}
                rows.append({**totals, "horizon_months": months, **expected, **actual})
    table = pd.DataFrame(rows, columns=list(SCORE_OUTCOMES.columns))
    return table if history.has_amounts else table.drop(columns=["expected_revenue", "actual_revenue"])
