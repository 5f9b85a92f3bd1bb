"""Which models compete for the published forecast."""

from typing import Literal

from pydantic import Field

from clv_assets.core.settings.base import Settings

PurchaseModelName = Literal["bg_nbd", "mbg_nbd", "mbg_cnbd_k", "pareto_nbd"]
LearnerName = Literal[
    "logistic",
    "boosted_trees",
    "decision_tree",
    "random_forest",
    "naive_bayes",
    "cox",
    "discrete_survival",
    "regression",
]


class Forecast(Settings):
    """Which models compete for the published forecast."""

    purchase_models: list[PurchaseModelName] = Field(
        ["mbg_cnbd_k", "bg_nbd"],
        min_length=1,
        description="The purchase models that the forecast may be built on. The others are only backtested.",
    )
    learners: list[LearnerName] = Field(
        ["logistic", "boosted_trees", "cox", "discrete_survival", "regression"],
        description="The models that refine it. Also `decision_tree`, `random_forest` and `naive_bayes`.",
    )
    adjust_demand: bool = Field(True, description="Learn seasons and drift from how the purchase model has erred.")
    backtest_months: int = Field(24, ge=1, le=240, description="How many of the latest month starts are shown.")
    sample_customers: int = Field(50_000, ge=100, description="How many customers each date learns from, at most.")
