"""One row a customer: our measures, their recent events, their scores and their attributes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import pandas as pd

from clv_assets.core.sampling import lowest_md5
from clv_assets.core.sql import Query, Table, quoted
from clv_assets.core.store import Outputs
from clv_assets.forecasts.dates import add_months
from clv_assets.insights.columns import ATTRIBUTE, EVENT
from clv_assets.insights.study import Study

SAMPLE_SIZE, MOST_EVENT_KINDS, MOST_ATTRIBUTES = 50_000, 8, 50


def sample(customers: Table | Query) -> pd.DataFrame:
    """Whom we learn from. The order is as good as random, and the same on every run."""
    return lowest_md5(customers, SAMPLE_SIZE).df()


def joined(customers: Query, other: Table, names: Iterable[str], prefix: str = "") -> Query:
    """With those of `names` that `other` has."""
    columns = "".join(f", other.{quoted(it)} AS {quoted(prefix + it)}" for it in names if it in other.columns)
    statement = f"SELECT customers.*{columns} FROM customers LEFT JOIN other USING (customer_id)"
    return Query(statement, customers=customers, other=other)


def with_attributes(customers: Query, attributes: Table | None, known: Sequence[str] = ()) -> Query:
    if attributes is None:
        return customers
    names = [name for name in attributes.columns if name not in ("customer_id", "file", "row_number", *known)]
    return joined(customers, attributes, names, ATTRIBUTE)


def event_kinds(events: Table | None, as_of: date) -> list[str]:
    if not events:
        return []
    statement = "SELECT event FROM events WHERE day < $as_of GROUP BY event ORDER BY count(*) DESC, event LIMIT $most"
    return list(Query(statement, events=events, as_of=as_of, most=MOST_EVENT_KINDS).df()["event"].dropna())


def with_events(customers: Query, events: Table | None, kinds: list[str], on: date) -> Query:
    """With a count of each kind of event in the three months before `on`."""
    if not kinds:
        return customers
    values = {f"kind_{number}": kind for number, kind in enumerate(kinds)}
    counts = ", ".join(f"count(*) FILTER (event = ${name}) AS {name}" for name in values)
    columns = ", ".join(f"coalesce({name}, 0) AS {quoted(EVENT + kind)}" for name, kind in values.items())
    statement = f"""
        WITH counts AS (SELECT customer_id, {counts} FROM events WHERE day >= $start AND day < $end GROUP BY ALL)
        SELECT customers.*, {columns} FROM customers LEFT JOIN counts USING (customer_id)"""
    return Query(statement, customers=customers, events=events, start=add_months(on, -3), end=on, **values)


@dataclass(frozen=True)
class Customers:
    """What the `customer_table` asset holds."""

    everyone: Table
    sample: pd.DataFrame
    study: Study
    leaks: list[str]  # Columns that give the outcome away. They are profiled, and explain nothing.
    predictors: list[str]  # Attributes that were known before the outcome.

    @classmethod
    def of(cls, stored: Outputs) -> Self:
        roles = stored.df("roles")
        leaks, predictors = (list(roles["name"][roles["role"] == role]) for role in ("leak", "predictor"))
        study = Study(stored.df("snapshots"), stored.row("window")["months"])
        return cls(stored.table("customer_table"), stored.df("sample"), study, leaks, predictors)

    def tables(self) -> dict[str, Any]:
        roles = [(name, "leak") for name in self.leaks] + [(name, "predictor") for name in self.predictors]
        return {
            "customer_table": self.everyone,
            "sample": self.sample,
            "snapshots": self.study.rows,
            "window": pd.DataFrame([{"months": self.study.window_months}]),
            "roles": pd.DataFrame(roles, columns=["name", "role"], dtype="string"),
        }

    @property
    def engagement_study(self) -> Study:
        """Subscribers make no purchases. What they have signed up for, which is in their attributes, stands in."""
        if "churned" not in self.sample:
            return self.study
        attributes = [name for name in self.predictors if name.startswith(ATTRIBUTE)][:MOST_ATTRIBUTES]
        rows = self.study.rows.merge(self.sample[["customer_id", *attributes]], "left", "customer_id")
        return replace(self.study, rows=rows)

    @property
    def honest(self) -> pd.DataFrame:
        """The sample without the leaks."""
        return self.sample.drop(columns=self.leaks)
