"""This domain's part of the report."""

from clv_assets.core.results import Results
from clv_assets.core.sections import Headline, Section
from clv_assets.valuation.report import cohorts, decisions, equity, revenue


def headlines(results: Results) -> list[Headline]:
    return [*equity.headlines(results), *revenue.headlines(results), *decisions.headlines(results)]


def sections(results: Results) -> list[Section]:
    every = [
        Section("The whole business", revenue.blocks(results), order=22),
        Section("Customer equity", equity.blocks(results), order=24),
        Section("Cohorts", cohorts.blocks(results), order=54),
        Section("What a new customer may cost, and offers", decisions.blocks(results), order=56),
    ]
    return [section for section in every if section.blocks]
