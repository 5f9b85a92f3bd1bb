"""Costs and offers to set against customer value."""

from clv_assets.core.settings.base import Settings


class Valuation(Settings):
    """Costs and offers to set against customer value."""


class Deal(Settings):
    """Costs and offers to set against customer value."""


class RetentionOffer(Settings):
    """Costs and offers to set against customer value."""


class Acquisition(Settings):
    """Costs and offers to set against customer value."""
