"""What the other domains hand over, whichever of buyers and subscribers a project has."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

import pandas as pd

from clv_assets.core.sql import Query, Table
from clv_assets.core.store import Outputs
from clv_assets.purchases.history import History

BUYERS, SUBSCRIBERS = "transactions", "subscriptions"  # values of the column `business`


@dataclass(frozen=True)
class Upstream:
    assets: Mapping[str, Outputs]

    def table(self, asset: str, name: str | None = None) -> Table | None:
        """A table that the project may not have."""
        return self.assets[asset].tables.get(name or asset) if asset in self.assets else None

    @property
    def history(self) -> History | None:
        history = History.of(self.assets["purchases"]) if "purchases" in self.assets else None
        return None if history is None or history.is_empty else history

    def subscribers(self, name: str = "subscribers") -> Query | None:
        """Each one's latest stay or, as `spells`, every stay."""
        if (table := self.table("subscribers", name)) is None:
            return None
        types = {"customer_id": "VARCHAR", "tenure_months": "DOUBLE", "churned": "BOOLEAN", "monthly_revenue": "DOUBLE"}
        return typed(table, **types, start_date="DATE", start_known="BOOLEAN", entry_months="DOUBLE", channel="VARCHAR")

    @property
    def subscribers_as_of(self) -> date | None:
        return self.assets["subscribers"].row("period")["as_of"] if self.table("subscribers") is not None else None

    def existing_revenue(self, months: int) -> list[pd.DataFrame]:
        """Each business's forecast for today's customers, by `month_number`, with its 80% range."""
        parts = []
        for asset, name in (("customer_scores", "monthly_forecast"), ("subscription_scores", "subscription_forecast")):
            if (table := self.table(asset, name)) is not None and "expected_revenue" in table.columns:
                part = table.df().set_index("month_number").sort_index().rename(columns={"expected_revenue": "revenue"})
                parts.append(part.head(months))
        return parts


def typed(table: Table | None, **types: str) -> Query:
    """Just these columns, as NULL where the table lacks them. Without a table, there are no rows."""
    own = {name.casefold() for name in table.columns} if table is not None else set()
    columns = ", ".join(
        f"try_cast({name if name in own else 'NULL'} AS {kind}) AS {name}" for name, kind in types.items()
    )
    return Query(f"SELECT {columns} FROM given", given=table) if own else Query(f"SELECT {columns} WHERE FALSE")


def stacked(parts: Iterable[Query | Table | pd.DataFrame]) -> Query:
    named = {f"part_{number}": part for number, part in enumerate(parts)}
    return Query(" UNION ALL BY NAME ".join(f"SELECT * FROM {name}" for name in named), **named)
