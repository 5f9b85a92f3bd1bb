"""The report's sections on who the customers are."""

from clv_assets.core.results import Results
from clv_assets.core.sections import Section
from clv_assets.insights.report import attributes, profile, relations, retention, segments


def sections(results: Results) -> list[Section]:
    both = results.has("customer_scores") and results.has("subscription_scores")
    return [
        Section("Buyers' segments" if both else "Segments", list(segments.blocks(results)), order=50),
        Section("Subscribers' segments", list(segments.of_business(results, buying=False)) if both else [], order=43),
        Section("What goes with staying", list(retention.blocks(results)), order=52),
        Section("Value by attribute", list(attributes.blocks(results)), order=54),
        Section("Data profile", list(profile.blocks(results)), order=86, folded=True),
        Section("Correlations and factors", list(relations.blocks(results)), order=87, folded=True),
    ]
