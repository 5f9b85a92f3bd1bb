"""Payments of one amount at a fixed interval, which are a subscription and not a series of decisions to buy.

A run is one customer's consecutive payments of one amount at one interval. Any shop has short runs by chance, so the
log itself says how long one must be: long enough that runs of that length nearly always go on, and on time.
"""

from datetime import date
from pathlib import Path

import pandas as pd

from clv_assets.core.sql import RowQuery, Table

SQL = Path(__file__).parent / "sql"
SAMPLE_LINES = 500_000
FEWEST_PAYERS = 10  # Fewer cannot be told from chance, and are too few to measure retention on.
FEWEST_PAYMENTS, MOST_PAYMENTS = 3, 8  # that a run may need
# The gaps that count as each interval leave room for weekends, short months and a card that is tried again.
INTERVALS = pd.DataFrame(
    [(7, 6, 8), (14, 13, 15), (30, 25, 35), (61, 57, 65), (91, 86, 96), (183, 177, 188), (365, 358, 372)],
    columns=["interval_days", "shortest", "longest"],
)


def recurring_payments(lines: Table, as_of: date) -> Table:
    """customer_id, day and amount of the payments before `as_of` to value as subscriptions. A shop has none.

    Also `interval_days`; `run_start`; `start_known`, false for a run that may be older than the log; and `known_on`,
    the day on which the payment could first be recognised.
    """
    # A sample of customers decides, so that a shop pays for one scan of its lines and no more.
    one_in = -(-len(lines) // SAMPLE_LINES) or 1
    runs = _runs(lines, as_of, one_in).table()
    intervals = _billed_intervals(RowQuery(SQL / "recurring_evidence.sql", runs=runs, as_of=as_of).df())
    if one_in > 1 and len(intervals):
        runs = _runs(lines, as_of, 1).table(any_order=True)
    values = {"as_of": as_of, "fewest_payers": FEWEST_PAYERS}
    candidates = RowQuery("SELECT * FROM runs WHERE $any", runs=runs, any=len(intervals) > 0)
    return RowQuery(SQL / "recurring_payments.sql", runs=candidates, intervals=intervals, **values).table()


def day_after_last_sale(lines: Table, today: date) -> date:
    query = "SELECT max(day) + 1 AS day FROM lines WHERE day < $today AND coalesce(amount >= 0, true)"
    return RowQuery(query, lines=lines, today=today).row()["day"] or today


def _runs(lines: Table, as_of: date, one_in: int) -> RowQuery:
    return RowQuery(SQL / "recurring_runs.sql", lines=lines, intervals=INTERVALS, as_of=as_of, one_in=one_in)


def _billed_intervals(evidence: pd.DataFrame) -> pd.DataFrame:
    """The intervals at which somebody bills, each with the `payments` that make a run convincing."""
    goes_on, on_time = evidence["went_on"] / evidence["due"], evidence["went_on"] / evidence["paid_again"]
    # Monthly boxes get skipped. Other intervals get no such allowance: nine in ten of some shoppers' orders fall on
    # their usual weekday, and a yearly gift that skips years is a donor's choice.
    with_skips = (goes_on >= 0.75) & (on_time >= 0.8) & (evidence["interval_days"] == 30)
    punctual = (goes_on >= 0.5) & (evidence["went_on"] / (evidence["paid_again"] + 1) >= 0.96)
    convincing = (punctual | with_skips) & (evidence["payers"] >= FEWEST_PAYERS)
    found = evidence[convincing & evidence["payments"].between(FEWEST_PAYMENTS, MOST_PAYMENTS)]
    return INTERVALS.merge(found.groupby("interval_days", as_index=False)["payments"].min())
