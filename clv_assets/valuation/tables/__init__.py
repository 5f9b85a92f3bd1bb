"""The published tables."""

from clv_assets.valuation.tables import cohorts, equity, forecasts, offers

TABLES = (*cohorts.TABLES, *forecasts.TABLES, *equity.TABLES, *offers.TABLES)
