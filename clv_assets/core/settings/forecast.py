"""Which models compete for the published forecast."""

from clv_assets.core.settings.base import Settings


class Forecast(Settings):
    """Which models compete for the published forecast."""
