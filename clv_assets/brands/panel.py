"""The panel: a row for each customer and period, with their segment, their past and what came next."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import duckdb
import pandas as pd

from clv_assets.brands.periods import calendar, rolling_periods
from clv_assets.brands.visits import SQL, Visits, filled, more, slots
from clv_assets.core.errors import InputError
from clv_assets.core.settings.brand import Brand
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.core.store import Outputs
from clv_assets.forecasts.dates import DAYS_BEFORE_FIRST_BACKTEST

SEGMENTS = range(1, 8)
DAY_COUNTS = ("shopping_days", "target_days", "other_days", "category_days", "competing_days")
SPENDS = ("target_spend", "other_spend", "competing_spend", "total_spend")
SAMPLE_CUSTOMERS = 50_000
TRAINING_PERIODS = BACKTESTS = 12


@dataclass(frozen=True)
class Panel:
    rows: Table
    periods: pd.DataFrame
    visits: Visits

    @classmethod
    def build(cls, visits: Visits, periods: pd.DataFrame, churn_after: int, rule: str | None = None) -> Self:
        measures = [*DAY_COUNTS, *SPENDS, *slots(visits.watched)]
        summed = {name: name for name in [*measures, "shopped"]}
        summed |= {f"segment_{n}": f"CASE WHEN seen_segment = {n} THEN 1 ELSE 0 END" for n in SEGMENTS}
        statement = filled(
            "panel.sql",
            measures=more(f"coalesce(shopped.{name}, 0) AS {name}" for name in measures),
            sums=more(
                f"CAST(sum({term}) OVER {span} AS DOUBLE) AS {name}_{span}"
                for name, term in summed.items()
                for span in ("recent", "longer")
            ),
            steps_apart=_steps_apart(periods),
        )
        rows = RowQuery(statement, shopped=_shopped(visits, periods, rule), periods=periods, churn_after=churn_after)
        if visits.covariates is not None:
            joined = "SELECT * FROM panel LEFT JOIN covariates USING (customer_id)"
            return cls(RowQuery(joined, panel=rows, covariates=visits.covariates).table(), periods, visits)
        return cls(rows.table(), periods, visits)

    @classmethod
    def of(cls, stored: Outputs, visits: Visits) -> Self:
        return cls(stored.table("panel"), stored.df("periods").sort_values("period"), visits)

    @property
    def last(self) -> int:
        return len(self.periods) - 1

    @property
    def steps_apart(self) -> int:
        """Steps from a period to the first one that shares no day with it."""
        return _steps_apart(self.periods)

    def backtest_ends(self, ahead: int) -> pd.Series:
        """The end of each of the latest periods that has enough history, and `ahead` periods after it."""
        ends = self.periods["period_end"].iloc[:-ahead]
        return ends[ends.dt.date >= self.visits.first_day + timedelta(DAYS_BEFORE_FIRST_BACKTEST)].tail(BACKTESTS)

    def sample(self, now: int, ahead: int) -> pd.DataFrame:
        """For a model that looks `ahead` periods from the end of `now`: a bounded number of rows, in a fixed order."""
        limits = {"customers": SAMPLE_CUSTOMERS, "look_back": TRAINING_PERIODS + ahead - 1}
        rows = RowQuery(SQL / "sample.sql", panel=self.rows, now=now, **limits)
        lots = "SELECT *, (md5_number(customer_id) % 1000000)::INTEGER AS lot FROM given ORDER BY customer_id, period"
        return Query(lots, given=rows).df()

    def latest(self) -> RowQuery:
        return RowQuery("SELECT * FROM panel WHERE period = $now", panel=self.rows, now=self.last)

    def segments(self) -> Table:
        return RowQuery(SQL / "segments.sql", panel=self.rows).table()


def segment_panel(visits: Visits, brand: Brand) -> Panel:
    """On the project's own windows and rule."""
    periods = rolling_periods(visits.first_day, visits.as_of, brand.window_months, brand.step_months)
    if len(periods) <= brand.steps_apart:
        raise InputError(
            f"[brand] needs two finished periods that do not overlap, which is "
            f"{brand.window_months + brand.steps_apart * brand.step_months} calendar months. The transactions run from "
            f"{visits.first_day} to {visits.as_of - timedelta(1)}. Export more history, or lower window_months."
        )
    panel = Panel.build(visits, periods, brand.churn_after_months, brand.segment_rule)
    first = RowQuery("SELECT min(period) AS period FROM panel", panel=panel.rows).row()["period"]
    if first is None or first + brand.steps_apart > panel.last:
        raise InputError(
            "[brand] has no move between segments to learn from: its categories were first bought too near "
            f"{visits.as_of} for two finished periods to have followed. Export more history."
        )
    return panel


def _steps_apart(periods: pd.DataFrame) -> int:
    return int((periods["period_start"] < periods["period_end"].iloc[0]).sum())


def _shopped(visits: Visits, periods: pd.DataFrame, rule: str | None) -> Table:
    watched = more(f"sum({name}) AS {name}" for name in slots(visits.watched))
    statement = filled("shopped.sql", watched=watched, rule=rule or filled("standard_segment.sql"))
    if not rule:
        return RowQuery(statement, visits=visits.rows, calendar=calendar(periods)).table()
    try:
        duckdb.SQLExpression(rule)
        # The rule is DuckDB's SQL, so DuckDB says what is wrong with it, whichever engine runs it.
        Query(statement, visits=RowQuery("FROM visits LIMIT 0", visits=visits.rows), calendar=calendar(periods)).df()
        shopped = RowQuery(statement, visits=visits.rows, calendar=calendar(periods)).table()
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise InputError(
            f"brand.segment_rule: {str(error).splitlines()[0]}\n"
            f"Write one SQL expression over {', '.join(DAY_COUNTS + SPENDS)}."
        ) from None
    for row in RowQuery(SQL / "invalid_segments.sql", shopped=shopped).df().itertuples():
        raise InputError(
            f'brand.segment_rule gives {row.segment} for customer "{row.customer_id}" in the period from '
            f"{periods['period_start'].iloc[row.period]:%Y-%m-%d}. It must always give a whole number from 1 to 7."
        )
    return shopped
