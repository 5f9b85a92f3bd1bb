"""This domain's assets."""

from clv_assets.core.domain import Domain

DOMAIN = Domain(lambda project: [])
