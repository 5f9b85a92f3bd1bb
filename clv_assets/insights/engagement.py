"""A score from 0 to 100: each signal earns points, in proportion to what it said about later retention."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from clv_assets.forecasts.metrics import auc
from clv_assets.insights.columns import ATTRIBUTE, EVENT, kind, label, numbers, signed_log, usable
from clv_assets.insights.drivers import best_group
from clv_assets.insights.study import Study, can_learn

# 1 where more can only count for a customer, -1 against, and 0 where the data decides, as it does for events.
DIRECTIONS = {
    "idle_days": -1,
    "purchases": 1,
    "purchases_3m": 1,
    "active_months_12m": 1,
    "revenue_12m": 1,
    "age_days": 0,
    "tenure_months": 0,
    "monthly_revenue": 1,
}
RIDGE, MOST_ATTRIBUTES = 0.5, 8


@dataclass(frozen=True)
class Engagement:
    """A row of `weights` for each signal, which earns its `points` on a log scale between two of its values."""

    weights: pd.DataFrame

    @classmethod
    def learn(cls, rows: pd.DataFrame) -> Self | None:
        """By logistic regression on `stayed`. None where there is nothing to learn from."""
        if not can_learn(rows) or (signals := _signals(rows)).empty:
            return None
        values = _values(rows, signals)
        low, high = values.quantile(0.005), values.quantile(0.995)
        low, high = low.where(high > low, values.min()), high.where(high > low, values.max())
        # These have grown by the time of scoring, and a scale that ended sooner would tie everyone beyond it.
        high = high.mask(signals["column"].isin(["idle_days", "age_days"]), values.max() + 365)
        # An intercept for each date keeps a busy season from being credited to a signal.
        dates = pd.get_dummies(rows.get("observation_end", np.zeros(len(rows))), dtype=float).to_numpy()
        weights = _logistic(_scaled(values, low, high), dates, rows["stayed"].to_numpy(float), list(signals["column"]))
        if not weights.any():
            return None
        ends = {"no_points_at": low.where(weights >= 0, high), "full_points_at": high.where(weights >= 0, low)}
        return cls(signals.assign(points=100 * np.abs(weights) / np.abs(weights).sum(), **ends))

    def score(self, customers: pd.DataFrame) -> np.ndarray:
        scaled = _scaled(_values(customers, self.weights), self.weights["no_points_at"], self.weights["full_points_at"])
        return (scaled @ self.weights["points"].to_numpy()).clip(0, 100)


def _signals(rows: pd.DataFrame) -> pd.DataFrame:
    """Our measures, events, and the most telling of any attributes: a category counts by having one `level`."""
    names = usable(rows)
    levels: dict[str, str | None] = {name: None for name in names if name in DIRECTIONS or name.startswith(EVENT)}
    groups = {name: best_group(rows, name) for name in names if name.startswith(ATTRIBUTE)}
    for name in sorted(groups, key=lambda name: -groups[name][1])[:MOST_ATTRIBUTES]:
        levels[name] = None if kind(rows[name]) == "number" else str(groups[name][0])
    labels = [label(name) if level is None else f"{label(name)} = {level}" for name, level in levels.items()]
    return pd.DataFrame({"column": list(levels), "level": list(levels.values()), "signal": labels}, dtype="string")


def _values(rows: pd.DataFrame, signals: pd.DataFrame) -> pd.DataFrame:
    columns = [
        numbers(rows[name]) if pd.isna(level) else rows[name].astype("string").isin([level]).astype(float)
        for name, level in zip(signals["column"], signals["level"], strict=True)
    ]
    return pd.concat(columns, axis=1, ignore_index=True)


def _scaled(values: pd.DataFrame, low: pd.Series, high: pd.Series) -> np.ndarray:
    shares = (signed_log(values) - signed_log(low)) / (signed_log(high) - signed_log(low))
    return shares.clip(0, 1).fillna(0.5).to_numpy()


def _logistic(signals: np.ndarray, intercepts: np.ndarray, stayed: np.ndarray, names: list[str]) -> np.ndarray:
    """scikit-learn's cannot hold a weight to one sign."""
    design = np.hstack([signals, intercepts])
    penalty = np.r_[np.full(len(names), RIDGE), np.zeros(intercepts.shape[1])]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logit = design @ weights
        value = (np.logaddexp(0, logit) - stayed * logit).sum() + penalty @ weights**2 / 2
        return value / len(stayed), (design.T @ (expit(logit) - stayed) + penalty * weights) / len(stayed)

    by_direction = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [by_direction[DIRECTIONS.get(name, 0)] for name in names] + [(None, None)] * intercepts.shape[1]
    fit = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"ftol": 1e-11})
    return fit.x[: len(names)]


def backtest(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The AUC on each held-out date, beside recency's; and retention by decile of the score, over those dates."""
    results, scored = [], []
    for split in study.splits():
        if model := Engagement.learn(split.train):
            test, score = split.test, pd.Series(model.score(split.test), split.test.index)
            results.append(
                {
                    "observation_end": split.observation_end,
                    "window_months": study.window_months,
                    "customers": len(test),
                    "retention": test["stayed"].mean(),
                    "auc": auc(test["stayed"], score),
                    "recency_auc": auc(test["stayed"], -test["idle_days"]) if "idle_days" in test else None,
                }
            )
            decile = np.ceil(10 * score.round(9).rank() / len(score)).astype(int)
            scored.append(pd.DataFrame({"decile": decile, "score": score, "stayed": test["stayed"]}))
    if not results:
        return pd.DataFrame(), pd.DataFrame()
    by_decile = pd.concat(scored).groupby("decile", as_index=False)
    deciles = by_decile.agg(customers=("score", "size"), mean_score=("score", "mean"), retention=("stayed", "mean"))
    return pd.DataFrame(results), deciles
