"""The rows that forecasts may learn from, and the features made of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, reduce
from pathlib import Path
from typing import Self

import pandas as pd

from clv_assets.core.fingerprints import digest
from clv_assets.core.sampling import rows_of
from clv_assets.core.sql import Query, RowQuery, Table, quoted
from clv_assets.purchase_models.periods import period_rfm
from clv_assets.purchases.history import History

SQL = Path(__file__).parent / "sql"
SIGNALS_OF_A_KIND = 4
PERIOD_COLUMNS = ["frequency_periods", "recency_periods", "age_periods"]


def signal_column(label: str) -> str:
    """Users' text names no column: engines differ in what they allow there."""
    return f"signal_{digest(label)[:8]}"


def covariate_column(position: int) -> str:
    return f"covariate_{position + 1}"


def covariate_table(customers: Table, names: Sequence[str]) -> Table:
    columns = ", ".join(f"{quoted(name)} AS {covariate_column(position)}" for position, name in enumerate(names))
    return Query(f"SELECT customer_id, {columns} FROM customers", customers=customers).table()


def signal_table(sources: Mapping[str, Table], as_of: date) -> Table | None:
    """`sources` maps a column, such as `product` or `event`, to the table of dated rows that has it."""
    text = (SQL / "signals.sql").read_text(encoding="utf-8")
    parts: list[Query] = [
        RowQuery(text.format(column=kind), given=rows, kind=kind, as_of=as_of) for kind, rows in sources.items()
    ]
    both = "SELECT * FROM one UNION ALL SELECT * FROM other"
    return reduce(lambda one, other: RowQuery(both, one=one, other=other), parts).table() if parts else None


@dataclass(frozen=True)
class Records:
    history: History
    covariates: Table | None = None  # From `covariate_table`.
    covariate_names: Sequence[str] = field(default_factory=tuple)
    signals: Table | None = None  # From `signal_table`.
    period: str | None = None

    @cached_property
    def first_days(self) -> Table:
        return RowQuery(SQL / "first_days.sql", purchases=self.history.purchases).table()

    def sample(self, day: date, size: int) -> Self:
        """The rows of the `size` customers with the lowest md5 among those seen before `day`."""
        if len(self.first_days) <= size:
            return self
        drawn = RowQuery(SQL / "sample.sql", first_days=self.first_days, observation_end=day, size=size)
        return self._only(drawn.table())

    def contenders(self, size: int) -> Self:
        """Far fewer rows that give the same `sample` on every day, so that each date need not read everyone's."""
        if len(self.first_days) <= size:
            return self._only(self.first_days) if self.history.purchases.is_on_spark else self
        values = {"first_day": self.history.first_day, "size": size}
        return self._only(RowQuery(SQL / "contenders.sql", first_days=self.first_days, **values).table())

    def _only(self, ids: Table) -> Self:
        signals = None if self.signals is None else rows_of(ids, self.signals)
        return replace(self, history=self.history.among(ids), signals=signals)

    def commonest_signals(self, day: date) -> list[str]:
        if self.signals is None:
            return []
        top = RowQuery(SQL / "commonest_signals.sql", signals=self.signals, observation_end=day, most=SIGNALS_OF_A_KIND)
        return [f"{kind} {name}" for kind, name in top.df().to_numpy()]

    def features(self, day: date, signals: Sequence[str] = (), *, gaps: bool = False) -> RowQuery:
        """One row for each customer seen before `day`, from earlier rows alone."""
        rfm = self.history.rfm(day, gaps=gaps)
        features = RowQuery(SQL / "features.sql", rfm=rfm, purchases=self.history.purchases, observation_end=day)
        if self.period:
            periods = period_rfm(self.history.purchases, day, self.period).set_axis(PERIOD_COLUMNS, axis=1)
            features = RowQuery(
                SQL / "joined.sql", customers=features, more=periods.reset_index().astype({"customer_id": "string"})
            )
        if self.covariates is not None:
            features = RowQuery(SQL / "joined.sql", customers=features, more=self.covariates)
        if self.signals is not None:
            labels = {signal_column(label): label for label in signals}
            weight = ", CAST(sum(CASE WHEN label = ${0} THEN weight ELSE 0 END) AS DOUBLE) / 1e6 AS {0}"
            text = (SQL / "signal_features.sql").read_text(encoding="utf-8")
            text = text.format(columns="".join(map(weight.format, labels)))
            more = RowQuery(text, signals=self.signals, observation_end=day, **labels)
            features = RowQuery(SQL / "joined.sql", customers=features, more=more)
        return features

    def waits(self, day: date) -> pd.DataFrame:
        return RowQuery(SQL / "waits.sql", purchases=self.history.purchases, observation_end=day).df()

    def fingerprint(self, day: date) -> str:
        """Changes whenever a row before `day` does, and never with a later one."""
        earlier = ["".join(days[days.index < pd.Timestamp(day)]) for days in self._daily_fingerprints]
        return digest(day, self.history.has_amounts, list(self.covariate_names), self.period, *earlier)

    @cached_property
    def _daily_fingerprints(self) -> list[pd.Series]:
        tables: list[Table | Query | None] = [self.history.purchases, self.history.refunds, self.signals]
        if self.covariates is not None:
            dated = "SELECT first_day AS day, covariates.* FROM covariates JOIN first_days USING (customer_id)"
            tables.append(RowQuery(dated, covariates=self.covariates, first_days=self.first_days))
        queries = [RowQuery(SQL / "daily_fingerprints.sql", given=rows) for rows in tables if rows is not None]
        return [query.df().set_index("day").fingerprint for query in queries]
