"""What exports usually call the columns of a subscription table, and which of its two forms an export has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import Field, names
from clv_assets.core.inputs.columns import UNIT, listed
from clv_assets.core.inputs.parts import folded
from clv_assets.core.settings.subscriptions import Subscriptions


def _field(name: str, kind: Any, usual: str = "") -> Field:
    return Field(name, kind, (name, *usual.split()), required=False, may_be_blank=True, may_be_future=True)


def _needed(field: Field) -> Field:
    return replace(field, required=True, may_be_blank=False)


CUSTOMER = Field("customer_id", "id", (*names.CUSTOMER_ID, "id"))
TENURE = _field("tenure_months", "number", "tenure tenure_in_months months_active months_as_customer months_subscribed")
CHURNED = _field("churned", "flag", "churn is_churned has_churned churn_flag churn_label exited is_cancelled")
# Stripe's "Start" is the latest change of plan, so even "Created" is better.
_STARTS = "started_at subscription_start subscription_start_date signup_date join_date joined created created_at start"
START = _field("start_date", "date", _STARTS)
END = _field("end_date", "date", "ended_at subscription_end subscription_end_date churn_date churned_at ended end")
CANCELED = _field("canceled_at", "date", "cancelled_at cancel_date cancellation_date date_cancelled")
STATUS = _field("status", "text", "subscription_status")
INTERVAL = _field("interval", "text", "billing_interval plan_interval billing_period billing_cycle billing_frequency")
REVENUE = _field("monthly_revenue", "money", "mrr monthly_charges monthly_charge monthly_fee monthly_price")
AMOUNT = _field("amount", "money", "plan_amount unit_amount price plan_price recurring_amount")
QUANTITY = _field("quantity", "number", "plan_quantity seats")
INTERVAL_COUNT = _field("interval_count", "number", "plan_interval_count")
CURRENCY = _field("currency", "text", "plan_currency currency_code")
PERIOD_END = _field("period_end", "date", "current_period_end current_term_end")
BILLING = (
    _field("trial_end", "date", "trial_end_date trial_ends_at"),
    _field("cancel_at_period_end", "flag"),
    _field("period_start", "date", "current_period_start current_term_start"),
    PERIOD_END,
)
ALL = (
    *(CUSTOMER, TENURE, CHURNED, START, END, CANCELED, STATUS),
    *(INTERVAL, REVENUE, AMOUNT, QUANTITY, INTERVAL_COUNT, CURRENCY, *BILLING),
)


def is_among(field: Field, columns: Sequence[str]) -> bool:
    return not {*map(folded, field.usual_names)}.isdisjoint(folded(UNIT.sub("", column)) for column in columns)


def fields_for(source: Subscriptions, columns: Sequence[str]) -> list[Field]:
    """What the project file maps decides the form. Otherwise dates win, since they allow backtests."""

    def has(field: Field) -> bool:
        mapped = getattr(source, field.name)
        return is_among(field, columns) if mapped is None else bool(mapped)

    money = [REVENUE] if source.monthly_revenue or (has(REVENUE) and not source.amount) else [AMOUNT, QUANTITY]
    shared = [CUSTOMER, *(money if has(money[0]) else []), INTERVAL, INTERVAL_COUNT, CURRENCY]
    has_tenures = has(TENURE) and has(CHURNED)
    has_dates = has(START) and (has(END) or (not has_tenures and (has(CANCELED) or has(STATUS))))
    if source.start_date or (has_dates and not source.tenure_months):
        return [*shared, _needed(START), END, CANCELED, STATUS, CHURNED, *BILLING]
    if has(TENURE) or has(CHURNED):
        return [*shared, _needed(TENURE), _needed(CHURNED)]
    raise InputError(
        f"The subscriptions have no columns with usual names for their tenure. They have {listed(columns, 30)}.\n"
        "Under [subscriptions], set tenure_months and churned, or start_date and end_date."
    )
