"""The report's two sections on the brand."""

from clv_assets.brands.report import journeys, risk
from clv_assets.core.results import Results
from clv_assets.core.sections import Headline, Section


def headlines(results: Results) -> list[Headline]:
    return [risk.headline(results)]


def sections(results: Results) -> list[Section]:
    return [
        Section("Who is leaving the brand", risk.blocks(results), order=24),
        Section("How buyers move between brands", journeys.blocks(results), order=25),
    ]
