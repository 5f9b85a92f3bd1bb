"""Customers who buy when they please, as they stood on any date."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Self

import pandas as pd

from clv_assets.core.sampling import rows_of
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.forecasts.dates import add_months
from clv_assets.insights.columns import ATTRIBUTE
from clv_assets.insights.customer_table import (
    Customers,
    event_kinds,
    joined,
    sample,
    with_attributes,
    with_events,
)
from clv_assets.insights.rfm_segments import typical_gap_days
from clv_assets.insights.study import Study, choose_window, past_dates
from clv_assets.purchases.history import History

SQL = Path(__file__).parent / "sql"
OF_AMOUNTS = "order_value, revenue_12m, net_revenue, refunds_12m"


@dataclass(frozen=True)
class Buyers:
    history: History
    events: Table | None = None
    event_kinds: list[str] = field(default_factory=list)

    def on(self, day: date) -> Query:
        """Measures from what was known before `day`."""
        history = self.history
        measures = RowQuery(
            SQL / "buyer_measures.sql",
            rfm=history.rfm(day, gaps=False),
            purchases=history.purchases,
            refunds=history.refunds,
            as_of=day,
            quarter_ago=add_months(day, -3),
            year_ago=add_months(day, -12),
        )
        kept = measures if history.has_amounts else Query(f"SELECT * EXCLUDE ({OF_AMOUNTS}) FROM given", given=measures)
        return with_events(kept, self.events, self.event_kinds, day)

    def among(self, customers: pd.DataFrame) -> Self:
        ids = customers[["customer_id"]]
        return replace(self, history=self.history.among(ids), events=rows_of(ids, self.events) if self.events else None)

    def study(self, today: pd.DataFrame) -> Study:
        """To stay is to buy again within the window."""
        history = self.history
        window = choose_window(history.first_day, history.as_of, typical_gap_days(today))
        statement = """
            SELECT *, customer_id IN (SELECT customer_id FROM purchases WHERE day >= $start AND day < $end) AS stayed
            FROM known ORDER BY md5(customer_id)"""
        snapshots = {
            start: Query(statement, known=self.on(start), purchases=history.purchases, start=start, end=end).df()
            for start, end in past_dates(history.first_day, history.as_of, window)
        }
        return Study.of_dates(snapshots, window)

    def anchor(self) -> date:
        """The start of the quarter, or of the month, if most of the history lies before it."""
        first_day, as_of = self.history.first_day, self.history.as_of
        starts = [date(as_of.year, as_of.month - (as_of.month - 1) % 3, 1), as_of.replace(day=1)]
        return next((start for start in starts if start - first_day >= timedelta(180)), as_of)


def buyer_table(
    history: History, scores: Table, attributes: Table | None, events: Table | None, covariates: list[str]
) -> Customers:
    buyers = Buyers(history, events, event_kinds(events, history.as_of))
    scored = joined(buyers.on(history.as_of), scores, ["p_alive", "clv"] if history.has_amounts else ["p_alive"])
    everyone = with_attributes(scored, attributes).table()
    today = sample(everyone)
    return Customers(everyone, today, buyers.among(today).study(today), [], [ATTRIBUTE + it for it in covariates])
