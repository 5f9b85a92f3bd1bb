"""Costs and offers to set against customer value."""

from pydantic import Field, NonNegativeFloat

from clv_assets.core.settings.base import Settings
from clv_assets.core.settings.inputs import Source


class Valuation(Settings):
    """What turns customer equity into the value of the firm."""

    annual_fixed_costs: float = Field(0, ge=0, description="Yearly costs outside the margin and acquisition.")
    tax_rate: float = Field(0, ge=0, lt=1, description="Tax as a share of each year's profit.")
    net_cash: float = Field(0, description="Cash less debt. It may be negative.")
    terminal_growth: float | None = Field(
        None,
        ge=-1,
        description="Yearly growth of cash flow after the horizon. Default: 0, or the forecast's closing decline.",
    )


class Deal(Settings):
    """An offer that would bring in new customers."""

    name: str = Field(min_length=1, description="What the report calls the deal.")
    cost: float = Field(gt=0, description="The whole cost, paid at the start.")
    audience: float = Field(gt=0, description="How many people it is aimed at.")
    reach: float = Field(gt=0, le=1, description="The share of the audience who see it.")
    conversion: float = Field(gt=0, le=1, description="The share of those who see it who become customers.")
    order_value: float | None = Field(None, gt=0, description="Revenue an order. Default: that of recent customers.")


class RetentionOffer(Settings):
    """An offer to customers who may lapse."""

    cost: float = Field(gt=0, description="The cost for each customer contacted.")
    save_rate: float = Field(gt=0, le=1, description="Assumed share of those about to lapse whom the offer keeps.")


class Spend(Source):
    """What was spent on acquisition, by month and channel."""

    month: str | None = Field(None, description="The column with a date in the month.")
    channel: str | None = Field(None, description="The column with the channel.")
    amount: str | None = Field(None, description="The column with the money spent.")


class Acquisition(Settings):
    """How many customers come, and what each channel's cost."""

    channel_costs: dict[str, NonNegativeFloat] = Field({}, description="The cost of one customer, by channel.")
    spend: Spend | None = Field(None, description="Monthly spend, for the channels not in `channel_costs`.")
    new_subscribers_per_month: float | None = Field(
        None, ge=0, description="Subscribers to come. Default: forecast from their start dates, where there are any."
    )
