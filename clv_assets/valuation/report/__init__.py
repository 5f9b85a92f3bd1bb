"""This domain's part of the report."""

from clv_assets.core.results import Results
from clv_assets.core.sections import Headline, Section
from clv_assets.valuation.report import cohorts, equity, retention, revenue, winning


def headlines(results: Results) -> list[Headline]:
    return [it for part in (equity, revenue, winning, retention) for it in part.headlines(results)]


def sections(results: Results) -> list[Section]:
    every = [
        Section("Whom to try to keep", retention.blocks(results), order=21),
        Section("The whole business", revenue.blocks(results), order=22),
        Section("Customer equity", equity.blocks(results), order=23),
        Section("What a new customer may cost", winning.blocks(results), order=23),
        Section("Cohorts", cohorts.blocks(results), order=54),
    ]
    return [section for section in every if section.blocks]
