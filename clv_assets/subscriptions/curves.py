"""Survival curves: observed, for everyone and by attribute, and projected beyond the data."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from clv_assets.core.fits import Fit
from clv_assets.models import NotEnoughData
from clv_assets.models.encoding import common_levels, is_number, level_codes
from clv_assets.models.estimator import Estimator
from clv_assets.models.subscriptions import ParametricTail, ShiftedBetaGeometric
from clv_assets.models.subscriptions.baseline import follow_the_data
from clv_assets.models.subscriptions.kaplan_meier import log_rank, survival_curve
from clv_assets.models.subscriptions.periods import Periods
from clv_assets.subscriptions.base import Base

OBSERVED, EXTRAPOLATED, SBG = "subscription", "subscription_extrapolated", "subscription_sbg"


def retention_curves(base: Base, horizon_months: int) -> dict[str, Any]:
    """Rows of `survival_curves` and `subscription_log_rank`, and the fits behind the projections."""
    spells = _of_known_tenure(base.spells)
    periods = Periods.of(spells)
    observed = survival_curve(periods)
    curves, tests = {(OBSERVED, "all"): observed}, {}
    for name in [*base.attributes, *spells.filter(["billing_months"])]:
        if len(parts := _split(spells[name], periods)) > 1:
            curves |= {(OBSERVED, f"{name} = {level}"): survival_curve(part) for level, part in parts.items()}
            tests[name] = log_rank(list(parts.values()))
    end = observed.index[-1] + max(horizon_months, 12)
    tail = ParametricTail().fit(spells)
    curves[EXTRAPOLATED, "all"], fits = _extrapolated(observed, periods, tail, end), {tail.name: as_fit(tail, spells)}
    step = int(spells["billing_months"].mode()[0])
    with suppress(NotEnoughData):
        sbg = ShiftedBetaGeometric(step).fit(alike := spells[spells["billing_months"] == step])
        months = pd.RangeIndex(0, end + 1, step, name="months")
        segment = "all" if len(alike) == len(spells) else f"billing_months = {step}"
        curves[SBG, segment] = pd.DataFrame({"survival": sbg.survival(months / step)}, months)
        fits[sbg.name] = as_fit(sbg, alike)
    log_ranks = pd.DataFrame(list(tests.values()), columns=["chi_square", "degrees_of_freedom", "p_value"])
    return fits | {
        "survival_curves": pd.concat(curves, names=["curve", "segment"]).reset_index(),
        "subscription_log_rank": log_ranks.assign(attribute=pd.array(list(tests), dtype="string")),
    }


def as_fit(model: Estimator, data: pd.DataFrame) -> Fit:
    settings = {name: getattr(model, name) for name in model.settings}
    # An interval whose end overflows says no more than a missing one.
    parameters = model.summary().replace([np.inf, -np.inf], np.nan)
    return Fit(model, data, parameters, model.log_likelihood_, bool(model.converged_), settings=settings)


def _of_known_tenure(spells: pd.DataFrame) -> pd.DataFrame:
    """Those whose true start is unknown would pass for loyal newcomers, so they count only if there are few others."""
    if "start_known" not in spells:
        return spells
    known = spells[spells["start_known"]]
    return known if Periods.of(known).left.sum() >= 20 else spells


def _split(column: pd.Series, periods: Periods) -> dict[str, Periods]:
    if is_number(column) and column.name != "billing_months" and column.nunique() > 2:
        return {}
    codes = level_codes(column, levels := common_levels(column))
    return {level: periods.take(codes == code) for code, level in enumerate(levels)}


def _extrapolated(observed: pd.DataFrame, periods: Periods, tail: ParametricTail, end: int) -> pd.DataFrame:
    """From the last observed share onward, at the tail's shape and the level of the latest months."""
    last, leavers = observed.index[-1], periods.leavers()[1:]
    guide = np.diff(tail.cumulative_hazard(np.arange(end + 1)))
    hazards = follow_the_data(guide, periods.at_risk()[1:] - leavers / 2, leavers)[last:]
    survival = observed["survival"].iloc[-1] * np.exp(-np.cumsum(hazards))
    return pd.DataFrame({"survival": survival}, pd.RangeIndex(last + 1, end + 1, name="months"))
