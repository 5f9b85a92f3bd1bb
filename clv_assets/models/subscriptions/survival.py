import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from clv_assets.models.encoding import level_codes
from clv_assets.models.inputs import numbers
from clv_assets.models.subscriptions.baseline import LONGEST_FORECAST_MONTHS, Baseline, baseline_hazards, by_period
from clv_assets.models.subscriptions.cox import CoxRegression
from clv_assets.models.subscriptions.groups import groups
from clv_assets.models.subscriptions.outlook import COLUMNS, HORIZONS, Outlook
from clv_assets.models.subscriptions.periods import Periods, churn_flags, share_between_renewals, tenures
from clv_assets.models.value import discount_factors

MOST_STRATA = 6


class SubscriberSurvival:
    """When each active subscriber will leave: Cox's relative risks on a baseline that goes on in a parametric tail.

    Also reads `gave_notice` of leavers and `ends_in_months` of active subscribers who have, where a table has them.
    """

    cox_: CoxRegression  # on every attribute
    split_: str | None  # the attribute whose hazards are least proportional: each level gets a baseline of its own
    within_: CoxRegression  # on the others, within those levels
    baselines_: dict[str, Baseline]
    fallback_: list[float]  # by month, for a billing interval that the fit did not see

    def __init__(self, attributes: Sequence[str] = ()) -> None:
        self.attributes = list(attributes)

    def fit(self, subscribers: pd.DataFrame) -> Self:
        self.cox_ = self.within_ = CoxRegression(self.attributes).fit(subscribers)
        few_levels = [name for name, levels in self.cox_.encoding_.levels.items() if len(levels) <= MOST_STRATA]
        self.split_ = next((name for name, *_ in self.cox_.drifting_terms() if name in few_levels), None)
        subscribers = self._stratified(subscribers)
        if self.split_:
            self.within_ = CoxRegression([name for name in self.attributes if name != self.split_]).fit(subscribers)
        risk, churned, self.baselines_, borrowed = self.relative_risk(subscribers), churn_flags(subscribers), {}, None
        seen = [(group, Periods.of(subscribers.iloc[group.rows], group.period_months)) for group in groups(subscribers)]
        seen.sort(key=lambda it: (-it[1].left.sum(), -it[1].at_risk().sum()))
        for (name, step, rows), periods in seen:
            hazards = baseline_hazards(periods, risk[rows], step, borrowed)
            borrowed = np.repeat(hazards / step, step) if borrowed is None else borrowed
            leavers = subscribers.iloc[rows[churned[rows]]]
            at_any_time = share_between_renewals(tenures(leavers) / step) if "observed_months" in leavers else 0.0
            with_notice = float(np.sum(leavers.get("gave_notice", 0))) / max(len(leavers), 1)
            self.baselines_[name] = Baseline(hazards.tolist(), int(periods.last.max()), at_any_time, with_notice)
        self.fallback_ = np.asarray(borrowed).tolist()
        return self

    def relative_risk(self, subscribers: pd.DataFrame) -> np.ndarray:
        return np.exp(np.clip(self.effects(subscribers).to_numpy().sum(axis=1), -10, 10))

    def effects(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        """What each attribute other than `split_` adds to the log hazard."""
        return self.within_.effects(subscribers) * self.within_.shrinkage_

    def outlooks(self, active: pd.DataFrame, hazard_factor: float = 1.0) -> Iterator[tuple[np.ndarray, Outlook]]:
        """For each group: its rows and its outlook."""
        tenure, risk = tenures(active), hazard_factor * self.relative_risk(active)
        if "observed_months" not in active:
            tenure = tenure + 0.5 * (tenure % 1 == 0)  # A snapshot finds them half-way through a month on average.
        for name, step, rows in groups(self._stratified(active)):
            yield rows, Outlook(self.baselines_.get(name) or self._borrowed(step), step, tenure[rows], risk[rows])

    def predict(self, active: pd.DataFrame) -> pd.DataFrame:
        """The chance of leaving within 1, 3 and 12 months, and the months to come, counted up to 20 years."""
        self.cox_.encoding_.warn_of_unseen_levels(active)
        columns = [*(f"p_churn_{months}m" for months in HORIZONS), "expected_remaining_months"]
        return self.forecast(active, LONGEST_FORECAST_MONTHS)[0][columns]

    def forecast(
        self,
        active: pd.DataFrame,
        months: int,
        horizon_months: int = 36,
        annual_discount_rate: float = 0.1,
        hazard_factor: float = 1.0,
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The coming months by subscriber, and by month. `months` is at least 12, and the horizon ends with it.

        By subscriber, `discounted_months` is the CLV of 1 a month. `discounted_months_if_retained` is the same for one
        who stays 12 months, and `discounted_months_extrapolated` the part at tenures that the fit did not observe.
        """
        if not 12 <= months <= LONGEST_FORECAST_MONTHS:
            raise ValueError(f"months = {months}: it must be between 12 and {LONGEST_FORECAST_MONTHS}.")
        discount = np.pad(discount_factors(horizon_months, annual_discount_rate), (0, months))
        ends = np.nan_to_num(_optional(active, "ends_in_months"), nan=np.inf)
        revenue, totals, parts = np.nan_to_num(_optional(active, "monthly_revenue")), np.zeros((months, 2)), []
        for rows, outlook in self.outlooks(active, hazard_factor):
            own, by_month = outlook.forecast(months, discount, ends[rows], revenue[rows])
            parts.append(pd.DataFrame(own, index=rows))
            totals += by_month
        sums = pd.DataFrame(totals, pd.RangeIndex(1, months + 1), ["expected_subscribers", "expected_revenue"])
        scores = pd.concat(parts).sort_index() if parts else pd.DataFrame(columns=COLUMNS, dtype=float)
        return scores.set_axis(active.index), sums.rename_axis("month_number")

    def save(self, path: str | Path) -> None:
        baselines = {name: asdict(baseline) for name, baseline in self.baselines_.items()}
        state: dict[str, Any] = {"cox": self.cox_.to_json(), "split": self.split_, "within": self.within_.to_json()}
        state |= {"baselines": baselines, "fallback": self.fallback_}
        Path(path).write_text(json.dumps(state, allow_nan=False), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        state = json.loads(Path(path).read_text(encoding="utf-8"))
        cox, within = CoxRegression.from_json(state["cox"]), CoxRegression.from_json(state["within"])
        model = cls(cox.attributes)
        model.cox_, model.split_, model.within_, model.fallback_ = cox, state["split"], within, state["fallback"]
        model.baselines_ = {name: Baseline(**baseline) for name, baseline in state["baselines"].items()}
        return model

    def _stratified(self, table: pd.DataFrame) -> pd.DataFrame:
        """A level that the fit did not see goes with the commonest."""
        if self.split_ is None:
            return table
        return table.assign(stratum=level_codes(table[self.split_], self.cox_.encoding_.levels[self.split_]).clip(0))

    def _borrowed(self, period_months: int) -> Baseline:
        return Baseline(by_period(np.array(self.fallback_), period_months).tolist(), 0, 0.0, 0.0)


def _optional(table: pd.DataFrame, name: str) -> np.ndarray:
    return numbers(table, name, missing_ok=True) if name in table else np.full(len(table), np.nan)
