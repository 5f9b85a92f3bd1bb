import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.models.inputs import numbers
from clv_assets.models.subscriptions.baseline import LONGEST_FORECAST_MONTHS, baseline_hazards, by_period
from clv_assets.models.subscriptions.cox import CoxRegression
from clv_assets.models.subscriptions.groups import groups
from clv_assets.models.subscriptions.outlook import Outlook
from clv_assets.models.subscriptions.periods import Periods, churn_flags, share_between_renewals, tenures
from clv_assets.models.value import discount_factors

HORIZONS = (1, 3, 12)


@dataclass(frozen=True)
class Baseline:
    hazards: list[float]  # in periods 1, 2, ...
    observed_periods: int  # beyond these it is extrapolated
    share_at_any_time: float
    share_with_notice: float


class SubscriberSurvival:
    """When each active subscriber will leave: Cox's relative risks on a baseline that goes on in a parametric tail.

    Also reads `gave_notice` of leavers and `ends_in_months` of active subscribers who have, where a table has them.
    """

    cox_: CoxRegression
    baselines_: dict[str, Baseline]
    fallback_: list[float]  # by month, for a billing interval that the fit did not see

    def __init__(self, attributes: Sequence[str] = ()) -> None:
        self.attributes = list(attributes)

    def fit(self, subscribers: pd.DataFrame) -> Self:
        self.cox_ = CoxRegression(self.attributes).fit(subscribers)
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
        return np.exp(np.clip(self.cox_.shrinkage_ * self.cox_.effects(subscribers).to_numpy().sum(axis=1), -10, 10))

    def outlooks(self, active: pd.DataFrame, hazard_factor: float = 1.0) -> Iterator[tuple[np.ndarray, int, Outlook]]:
        """For each group: its rows, the periods that the fit observed, and its outlook."""
        tenure, risk = tenures(active), hazard_factor * self.relative_risk(active)
        if "observed_months" not in active:
            tenure = tenure + 0.5 * (tenure % 1 == 0)  # A snapshot finds them half-way through a month on average.
        for name, step, rows in groups(active):
            baseline = self.baselines_.get(name) or self._borrowed(step)
            hazard = np.cumsum([0, *baseline.hazards])
            shares = baseline.share_at_any_time, baseline.share_with_notice
            yield rows, baseline.observed_periods, Outlook(hazard, step, tenure[rows], risk[rows], *shares)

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
        for rows, observed, outlook in self.outlooks(active, hazard_factor):
            end, pays, unseen_after = ends[rows], revenue[rows], observed * outlook.period_months - outlook.tenure
            own, notice = {}, np.flatnonzero(np.isfinite(end))
            alive, kept_before = np.ones(len(rows)), np.ones(len(rows))
            served, value, if_retained, extrapolated = np.zeros((4, len(rows)))
            for month, (hazard, before_renewal) in enumerate(outlook.months(months)):
                earlier, alive = alive, np.exp(-hazard)
                share = alive + before_renewal * (earlier - alive)
                alive[notice], share[notice] = end[notice] >= month + 1, np.clip(end[notice] - month, 0, 1)
                served += share
                totals[month] += alive.sum(), share @ pays
                if month + 1 in HORIZONS:
                    own[f"p_churn_{month + 1}m"], own[f"expected_months_{month + 1}m"] = 1 - alive, served.copy()
                if month < 12:
                    first_year = hazard
                if discount[month]:
                    kept = np.exp(first_year - hazard)
                    if_retained += discount[month] * (kept + before_renewal * (kept_before - kept))
                    kept_before = kept
                    value += discount[month] * share
                    extrapolated += discount[month] * share * (month > unseen_after)
            own |= {"expected_remaining_months": served, "discounted_months": value}
            own |= {"discounted_months_if_retained": if_retained, "discounted_months_extrapolated": extrapolated}
            parts.append(pd.DataFrame(own, index=rows))
        by_month = pd.DataFrame(totals, pd.RangeIndex(1, months + 1), ["expected_subscribers", "expected_revenue"])
        scores = pd.concat(parts).sort_index() if parts else pd.DataFrame(columns=_COLUMNS, dtype=float)
        return scores.set_axis(active.index), by_month.rename_axis("month_number")

    def save(self, path: str | Path) -> None:
        baselines = {name: asdict(baseline) for name, baseline in self.baselines_.items()}
        state = {"cox": json.loads(self.cox_.to_json()), "baselines": baselines, "fallback": self.fallback_}
        Path(path).write_text(json.dumps(state, allow_nan=False), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        state = json.loads(Path(path).read_text(encoding="utf-8"))
        model = cls(state["cox"]["settings"]["attributes"])
        model.cox_, model.fallback_ = CoxRegression.from_json(json.dumps(state["cox"])), state["fallback"]
        model.baselines_ = {name: Baseline(**baseline) for name, baseline in state["baselines"].items()}
        return model

    def _borrowed(self, period_months: int) -> Baseline:
        return Baseline(by_period(np.array(self.fallback_), period_months).tolist(), 0, 0.0, 0.0)


_COLUMNS = [
    *(f"{name}_{months}m" for months in HORIZONS for name in ("p_churn", "expected_months")),
    *("expected_remaining_months", "discounted_months"),
    *("discounted_months_if_retained", "discounted_months_extrapolated"),
]


def _optional(table: pd.DataFrame, name: str) -> np.ndarray:
    return numbers(table, name, missing_ok=True) if name in table else np.full(len(table), np.nan)
