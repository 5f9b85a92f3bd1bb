"""What the report calls segments and spans of time."""

from clv_assets.brands.chain import AWAY
from clv_assets.brands.panel import SEGMENTS
from clv_assets.core.results import Results
from clv_assets.core.settings.brand import Brand

STANDARD_NAMES = [
    *("Brand only", "Brand and rivals", "Rivals only"),
    *("Brand only + competing", "Brand and rivals + competing", "Rivals only + competing"),
    "Not in the category",
]


def settings(results: Results) -> Brand:
    assert results.project.brand
    return results.project.brand


def segment_names(results: Results) -> dict[int, str]:
    brand = settings(results)
    given = dict(enumerate(brand.segment_names or ([] if brand.segment_rule else STANDARD_NAMES), start=1))
    return {n: f"{n} {given[n]}" if n in given else f"Segment {n}" for n in SEGMENTS} | {AWAY: "Not seen"}


def months(count: int) -> str:
    return f"{count} month{'s' * (count != 1)}"
