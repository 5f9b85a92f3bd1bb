"""How future revenue becomes a value today."""

from pydantic import Field

from clv_assets.core.settings.base import Settings


class Value(Settings):
    """The terms of CLV."""

    horizon_months: int = Field(36, ge=1, le=240, description="How far ahead CLV counts.")
    margin: float | None = Field(None, gt=0, le=1, description="Profit as a share of revenue. Unset, CLV is revenue.")
    annual_discount_rate: float = Field(0.10, ge=0, lt=1, description="0.10 is ten percent a year.")
    annual_margin_growth: float = Field(0, gt=-1, lt=1, description="Yearly growth of a subscriber's margin.")
    acquisition_cost: float | None = Field(None, ge=0, description="What winning one customer costs.")

    @property
    def share_of_revenue(self) -> float:
        """What revenue is multiplied by in CLV."""
        return 1.0 if self.margin is None else self.margin
