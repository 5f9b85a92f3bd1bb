"""What a date can learn from: its look-back, cut at that date, beside what its own baseline would have said."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from scipy.special import logit

from clv_assets.forecasts.baseline import Baseline
from clv_assets.forecasts.dates import add_months, look_back
from clv_assets.forecasts.encoding import Encoding, with_demand
from clv_assets.forecasts.records import PERIOD_COLUMNS
from clv_assets.forecasts.snapshots import LOOK_BACK_MONTHS, Snapshots

LEARNER_MONTHS = 12
MOST_ROWS_OF_AN_OUTCOME = 20_000
MOST_WAITS = 10_000
MONTH_LENGTHS = np.arange(28, 32)
SUREST = 1e-5


def log_odds(chance: np.ndarray) -> np.ndarray:
    return logit(np.clip(chance, SUREST, 1 - SUREST))


def further_purchases(purchases: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """How many purchases follow the first, for a customer who makes one."""
    return np.maximum(purchases / np.maximum(chance, 1e-300) - 1, 1e-3)


@dataclass(frozen=True)
class Months:
    """One row for each customer and earlier month."""

    features: pd.DataFrame
    rows: pd.DataFrame  # The baseline's log_odds, further and value; the actual purchases and revenue; a weight.


@dataclass(frozen=True)
class Waits:
    """One row a customer: from one earlier month start, the days until they bought or the history ended."""

    features: pd.DataFrame
    days: np.ndarray
    bought: np.ndarray
    watched: np.ndarray  # The days for which a purchase would have been seen.


class Lessons:
    def __init__(self, snapshots: Snapshots, day: date, baseline: Baseline, encoding: Encoding) -> None:
        self._day, self._baseline, self._encoding = day, baseline, encoding
        self.starts = look_back(snapshots.first_day, day, LOOK_BACK_MONTHS)
        self._customers = {start: encoding.with_covariates(snapshots.on(start).customers) for start in self.starts}
        self._sequels = {start: snapshots.after(start) for start in self.starts}
        self._replayed = self._replay() if self.starts else {}

    def days(self) -> pd.DataFrame:
        """Each day's sales, and the baseline's expectation of them, as `learn_demand` reads them."""
        months = []
        for start, (purchases, value) in self._replayed.items():
            sales = self._sequels[start].days
            expected = {"expected_purchases": purchases.sum(), "expected_revenue": purchases @ value}
            months.append(sales.assign(**{name: total / len(sales) for name, total in expected.items()}))
        days = pd.concat(months)
        days = days[days.index < pd.Timestamp(self._day)]
        return days if self._baseline.spend else days.assign(revenue=days.purchases, squares=days.purchases)

    def months(self) -> Months | None:
        starts = [start for start in self.starts if add_months(start, 1) <= self._day][-LEARNER_MONTHS:]
        features, rows = [], []
        for start in starts:
            sequel, (expected, value) = self._sequels[start], self._replayed[start]
            bought = sequel.customers.purchases_1m.to_numpy()
            chosen, weight = _thin(
                bought > 0, self._customers[start].lot, MOST_ROWS_OF_AN_OUTCOME // len(starts), start
            )
            customers = self._customers[start].iloc[chosen]
            # Told how busy the month turned out, the learners are left to learn who buys, and not how many.
            busy = (bought.sum() + 10) / (expected.sum() + 10)
            chance = self._baseline.p_purchase(customers, len(sequel.days) * busy)
            features.append(with_demand(self._encoding.matrix(customers), busy))
            columns = {"log_odds": log_odds(chance), "further": further_purchases(expected[chosen] * busy, chance)}
            columns |= {"purchases": bought[chosen], "revenue": sequel.customers.revenue_1m.to_numpy()[chosen]}
            rows.append(pd.DataFrame(columns | {"value": value[chosen], "weight": weight}))
        return Months(pd.concat(features, ignore_index=True), pd.concat(rows, ignore_index=True)) if starts else None

    def waits(self) -> Waits | None:
        if not self.starts:
            return None
        # Each customer is drawn for one start alone, so that the rows are independent.
        lots = max(len(self.starts), sum(map(len, self._customers.values())) // MOST_WAITS)
        drawn = []
        for number, start in enumerate(self.starts):
            chosen = self._customers[start].lot % lots == number
            waited = self._sequels[start].customers.days_to_purchase[chosen]
            watched = (min(add_months(start, 12), self._day) - start).days
            drawn.append(self._customers[start][chosen].assign(waited=waited, watched=watched))
        rows = pd.concat(drawn, ignore_index=True)
        waited, limit = rows.waited.to_numpy(), rows.watched.to_numpy()
        return Waits(self._encoding.matrix(rows), np.fmin(waited, limit), waited <= limit, limit)

    def _replay(self) -> dict[date, tuple[np.ndarray, np.ndarray]]:
        """Each customer's expected purchases in the month after each start, and the value of one."""
        read = ["frequency", "recency_days", "age_days", "mean_purchase_value", *self._encoding.covariate_labels]
        stacked = pd.concat(
            [customers.filter([*read, *PERIOD_COLUMNS]) for customers in self._customers.values()], ignore_index=True
        )
        cuts = np.cumsum([len(customers) for customers in self._customers.values()])[:-1]
        purchases = np.split(self._baseline.cumulative_purchases(stacked, MONTH_LENGTHS), cuts)
        values = np.split(self._baseline.order_value(stacked), cuts)
        return {
            start: (by_length[:, len(self._sequels[start].days) - MONTH_LENGTHS[0]], value)
            for start, by_length, value in zip(self.starts, purchases, values, strict=True)
        }


def _thin(bought: np.ndarray, lot: pd.Series, most: int, start: date) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` buyers and as many others, different ones each month, with weights that restore their shares."""
    order = lot.to_numpy() * np.uint64(2 * start.toordinal() ** 3 + 1)
    chosen, weights = [], []
    for group in (np.flatnonzero(bought), np.flatnonzero(~bought)):
        kept = np.sort(group[np.argpartition(order[group], most)[:most]]) if len(group) > most else group
        chosen.append(kept)
        weights.append(np.full(len(kept), len(group) / max(len(kept), 1)))
    return np.concat(chosen), np.concat(weights)
