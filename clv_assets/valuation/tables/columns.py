"""Columns that several tables have."""

from clv_assets.core.tables import day, text

BUSINESS = text("`transactions` for buyers, `subscriptions` for subscribers and fixed-interval payers.")
MONTH = day("The first day of the month. Months count from as_of, so it may be in the middle of a calendar month.")
