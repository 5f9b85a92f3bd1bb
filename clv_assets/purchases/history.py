"""What was bought and refunded before `as_of`."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Self

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.sampling import rows_of
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.core.store import Outputs

SQL = Path(__file__).parent / "sql"


@dataclass(frozen=True)
class History:
    purchases: Table  # customer_id, day, amount
    refunds: Table  # customer_id, day, amount, matched_amount, repeat_amount: all negative or zero
    first_day: date
    as_of: date
    has_amounts: bool

    @classmethod
    def from_lines(cls, lines: Table | Query | pd.DataFrame, as_of: date | None = None, today: date = date.max) -> Self:
        """From typed lines: customer_id, day and amount. `as_of` defaults to the day after the last purchase."""
        days = RowQuery(SQL / "customer_days.sql", lines=lines, before=as_of or today).table()
        span = RowQuery(SQL / "span.sql", customer_days=days).row()
        if span["first_day"] is None:
            cutoff = f"before as_of ({as_of}). Choose a later date" if as_of else "before today. Check the export"
            raise InputError(f"The transactions hold no purchase by a known customer {cutoff}.")
        as_of = as_of or span["last_day"] + timedelta(days=1)
        refunds = RowQuery(SQL / "refunds.sql", customer_days=days, as_of=as_of).table()
        # Leaving the refunds out takes a copy of every row, so it is done only if there are any.
        has_refunds = span["days"] < len(days)
        purchases = RowQuery(SQL / "purchases.sql", customer_days=days).table() if has_refunds else days
        return cls(purchases, refunds, span["first_day"], as_of, span["has_amounts"])

    @classmethod
    def of(cls, purchases: Outputs) -> Self:
        """From the outputs of the `purchases` asset."""
        return cls(purchases.table("purchases"), purchases.table("refunds"), **purchases.row("period"))

    @property
    def is_empty(self) -> bool:
        """True where recurring payments are all that there is to forecast."""
        return not len(self.purchases)

    def in_order(self) -> Self:
        """Worth a sort where the purchases are read many times: it halves the cost of grouping them by customer."""
        ordered = RowQuery("SELECT * FROM purchases ORDER BY customer_id, day", purchases=self.purchases)
        return replace(self, purchases=ordered.table())

    def among(self, customers: Table | pd.DataFrame) -> Self:
        """The history of a sample of customers."""
        return replace(self, purchases=rows_of(customers, self.purchases), refunds=rows_of(customers, self.refunds))

    def tables(self) -> dict[str, Any]:
        period = pd.DataFrame([{"first_day": self.first_day, "as_of": self.as_of, "has_amounts": self.has_amounts}])
        return {"purchases": self.purchases, "refunds": self.refunds, "period": period}

    def rfm(self, on: date | None = None, *, gaps: bool = True) -> RowQuery:
        """The RFM table as it stood on a date, in no order. `gaps` adds `log_gap_sum`, at the cost of a sort."""
        on = on or self.as_of
        rfm = RowQuery(SQL / "rfm.sql", purchases=self.purchases, refunds=self.refunds, as_of=on)
        return RowQuery(SQL / "with_gaps.sql", rfm=rfm, purchases=self.purchases, as_of=on) if gaps else rfm
