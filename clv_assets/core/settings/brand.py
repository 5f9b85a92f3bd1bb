"""The brand whose buyers are followed."""

from math import ceil
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from clv_assets.core.settings.base import Settings


def _as_names(value: Any) -> Any:
    """One name needs no list, and a numeric code no quotes."""
    return [str(name) if type(name) is int else name for name in (value if isinstance(value, list) else [value])]


Names = Annotated[list[str], BeforeValidator(_as_names)]


class Brand(Settings):
    """The brand whose buyers are followed."""

    target: Names = Field(min_length=1, description="The values of the brand column that make up the brand.")
    categories: Names = Field(min_length=1, description="The categories in which the brand competes.")
    competing_categories: Names = Field([], description="Categories that customers buy in place of those.")
    signal_categories: Names = Field([], description="Categories whose purchase may warn of leaving.")
    window_months: int = Field(1, ge=1, le=24, description="The length of a period.")
    step_months: int = Field(1, ge=1, le=24, description="From one period's start to the next.")
    churn_after_months: int = Field(3, ge=1, le=24, description="Months of shopping without the brand that are churn.")
    horizon_periods: int | None = Field(
        None, ge=1, le=24, description="How many steps ahead `p_churn` looks. Default: enough for `churn_after_months`."
    )
    segment_rule: str | None = Field(None, description="A SQL expression that gives a period's segment, 1 to 7.")
    segment_names: list[str] = Field([], max_length=7, description="What the report calls segments 1, 2 and so on.")
    loyalty_states: int = Field(4, ge=2, le=7, description="The number of hidden states of loyalty.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.step_months > self.window_months:
            raise ValueError("step_months is above window_months, which would skip purchases. Lengthen the window")
        if both := sorted(set(self.categories) & set(self.competing_categories)):
            raise ValueError(f'"{both[0]}" is in both categories and competing_categories. Keep it in one')
        return self

    @property
    def steps_apart(self) -> int:
        """Steps from a period to the first one that shares no day with it."""
        return ceil(self.window_months / self.step_months)

    @property
    def horizon_months(self) -> int:
        return (self.horizon_periods or ceil(self.churn_after_months / self.step_months)) * self.step_months
