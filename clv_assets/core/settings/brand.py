"""The brand whose buyers are followed."""

from clv_assets.core.settings.base import Settings


class Brand(Settings):
    """The brand whose buyers are followed."""
