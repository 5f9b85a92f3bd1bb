"""Contracts, where churn is observed."""

from datetime import date
from typing import Literal

from pydantic import Field

from clv_assets.core.settings.inputs import Source


class Subscriptions(Source):
    """One row a subscriber, or with dates one row a subscription. Columns that are not mapped are attributes."""

    customer_id: str | None = Field(None, description="The column that identifies the customer.")
    tenure_months: str | None = Field(None, description="Months as a subscriber, up to leaving. With `churned`.")
    churned: str | None = Field(None, description="Yes for those who have left, and no for the rest.")
    start_date: str | None = Field(None, description="When the subscription began. In place of `tenure_months`.")
    end_date: str | None = Field(None, description="When it ended; blank while it runs.")
    status: str | Literal[False] | None = Field(None, description="Such as active or canceled; false if there is none.")
    monthly_revenue: str | None = Field(None, description="Revenue a month.")
    amount: str | None = Field(None, description="The price of one unit for one interval, in place of revenue a month.")
    quantity: str | None = Field(None, description="The units, such as seats.")
    interval: str | None = Field(None, description="How often it renews, such as month, year or 3 months.")
    interval_count: str | None = Field(None, description="How many of those make one billing period.")
    currency: str | None = Field(None, description="The column with the amount's currency.")
    trial_end: str | None = Field(None, description="When a free trial ended. Tenure counts from then.")
    canceled_at: str | None = Field(None, description="When the customer asked to cancel, which may be before the end.")
    cancel_at_period_end: str | None = Field(None, description="Yes where it runs until the end of the paid period.")
    period_start: str | None = Field(None, description="The start of the current or last billing period.")
    period_end: str | None = Field(None, description="The end of the current or last billing period.")
    data_begins: date | None = Field(None, description="Whoever left before this day is missing. Default: detected.")
    ignore: list[str] = Field([], description="Attributes to leave out of the models.")
    keep: list[str] = Field([], description="Attributes to use although they look like ids or leaks.")
