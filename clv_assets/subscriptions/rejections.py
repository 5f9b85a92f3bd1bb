"""Accounts for the rows that could be read but cannot be subscriptions."""

from dataclasses import replace

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import Reading
from clv_assets.core.inputs.reading import UNREADABLE_SHARE
from clv_assets.core.sql import Query, Table
from clv_assets.subscriptions.contracts import SQL

# The other reasons, such as a trial that never paid, are no fault of the export's.
FAULTS = {
    "negative_tenure": "The tenure is negative, or the end is before the start",
    "impossible_tenure": "The tenure is over 100 years, and so probably not in months",
    "negative_revenue": "The revenue is negative",
    "missing_end_date": "It has ended, but no date says when",
    "bad_interval": 'The interval is not one such as "month", "year" or "3 months"',
    "bad_status": "The status is not one such as active or canceled (status = false ignores that column)",
}


def with_rejections(reading: Reading, judged: Table) -> Reading:
    """Moves the rows with a `reason` from the accepted to the rejected. Too many faults stop the run."""
    reasons = Query(SQL / "rejection_counts.sql", judged=judged).df()
    faults = reasons[reasons["status"].isin(FAULTS)]
    lines = [
        f"{FAULTS[it.status]}, in {it.rows:,} ({', '.join(it.examples)}{', ...' * (it.rows > len(it.examples))})."
        for it in faults.itertuples()
    ]
    if (bad := faults["rows"].sum()) > UNREADABLE_SHARE * len(judged):
        first = (
            f"{bad:,} of the {len(judged):,} subscriptions cannot be right, and the limit is {UNREADABLE_SHARE:.0%}."
        )
        raise InputError(
            "\n".join([first, *lines, "Mend these rows, or name the right columns under [subscriptions]."])
        )
    summary = reading.input_summary.copy()
    summary.loc[summary["status"] == "accepted", "rows"] -= reasons["rows"].sum()
    summary = pd.concat([summary, reasons[["status", "rows"]].assign(input="subscriptions")])
    rejected = Query(SQL / "rejected.sql", unread=reading.rejected_rows, given=reading.rows, judged=judged)
    return replace(
        reading,
        input_summary=summary.groupby(["input", "status"], as_index=False)["rows"].sum(),
        rejected_rows=rejected.table(),
        understood=[*reading.understood, *(f"Set aside: {line}" for line in lines)],
    )
