"""Contracts, where churn is observed."""

from clv_assets.core.settings.inputs import Source


class Subscriptions(Source):
    """Contracts, where churn is observed."""
