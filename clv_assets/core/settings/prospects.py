"""People who might have become customers."""

from clv_assets.core.settings.inputs import Source


class Prospects(Source):
    """People who might have become customers."""
