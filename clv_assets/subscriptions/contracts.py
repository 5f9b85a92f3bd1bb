"""Who was a subscriber on a date, from dated contracts, recurring payments or both."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import pandas as pd

from clv_assets.core.sql import Query, Table
from clv_assets.subscriptions.tenure import with_tenures

SQL = Path(__file__).parent / "sql"
# Whoever is back within this many days changed plans or skipped a payment, and never left.
GRACE_DAYS = 35
LEARNING_CUSTOMERS = 50_000


@dataclass(frozen=True)
class Contracts:
    as_of: date
    listed: Table | None = None  # from [subscriptions]
    attributes: Table | None = None  # by `contract_number`
    payments: Table | None = None  # from [transactions]
    data_begins: date | None = None

    def on(self, day: date) -> Query:
        """One row a contract. Payers count only where [subscriptions] does not list them."""
        if self.payments is None:
            return Query("SELECT * FROM listed", listed=self.listed)
        paid = Query(SQL / "payer_contracts.sql", payments=self.payments, as_of=day)
        return paid if self.listed is None else Query(SQL / "listed_and_paid.sql", listed=self.listed, paid=paid)

    def spells(self, day: date, customers: int | None = None) -> tuple[pd.DataFrame, date | None]:
        """Each stay that began before the day, by customer, and the day before which leavers are missing, if any.

        `customers` keeps so many, with the lowest digests of their ids.
        """
        contracts = self.on(day)
        if customers and sum(map(len, filter(None, (self.listed, self.payments)))) > customers:
            contracts = Query(SQL / "sample.sql", contracts=contracts, as_of=day, customers=customers)
        spells = Query(SQL / "spells.sql", contracts=contracts, as_of=day, grace_days=GRACE_DAYS).df()
        spells, begins = with_tenures(spells, day, self.data_begins)
        if self.attributes is not None:
            spells = spells.join(self._attributes, on="contract_number")
        return spells.drop(columns="contract_number").set_index("customer_id"), begins

    def scale(self, day: date, customers: pd.Index) -> float:
        """How many times the revenue of these customers the whole base had on the day."""
        if len(customers) < LEARNING_CUSTOMERS:
            return 1.0
        chosen = customers.to_frame(index=False)
        return Query(SQL / "sample_scale.sql", contracts=self.on(day), customers=chosen, day=day).row()["scale"]

    @cached_property
    def _attributes(self) -> pd.DataFrame:
        assert self.attributes is not None
        return as_attributes(self.attributes.df().set_index("contract_number"))


def as_attributes(table: pd.DataFrame) -> pd.DataFrame:
    """Text as categories, which take little memory and are quick to compare."""
    return table.astype({name: "category" for name in table if table[name].dtype == object})


def lowest_digests(ids: pd.Index) -> pd.Index:
    """The customers that classifiers and the leak screen learn from."""
    if len(ids) <= LEARNING_CUSTOMERS:
        return ids
    chosen = Query("SELECT id FROM ids ORDER BY md5(id) LIMIT $n", ids=pd.DataFrame({"id": ids}), n=LEARNING_CUSTOMERS)
    return pd.Index(chosen.df()["id"], name=ids.name).sort_values()
