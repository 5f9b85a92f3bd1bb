"""Telling a table of subscriptions from a table of orders."""

from pathlib import Path

from clv_assets.core.inputs import column_names
from clv_assets.core.settings.subscriptions import Subscriptions
from clv_assets.subscriptions.fields import CHURNED, END, INTERVAL, PERIOD_END, REVENUE, START, STATUS, TENURE, is_among

# Each is a set of columns that an export of orders or invoices would not have together.
_SIGNS = ((TENURE, CHURNED), (START, END, REVENUE), (START, END, INTERVAL), (START, STATUS, INTERVAL, PERIOD_END))


def is_subscription_export(path: str | Path) -> bool:
    """By its header: a billing system's subscriptions, such as Stripe's, or one row a subscriber."""
    columns = column_names(Subscriptions.model_validate({"path": str(path)}))
    return any(all(is_among(field, columns) for field in sign) for sign in _SIGNS)
