"""What a domain adds to the graph, the database and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import dagster as dg

from clv_assets.core.checks import Check
from clv_assets.core.project import Project
from clv_assets.core.results import Results
from clv_assets.core.sections import Headline, Section
from clv_assets.core.tables import TableDef

# What an asset with several outputs returns: DataFrames, Queries, Tables and Fits, by name.
Returned = dict[str, Any]


@dataclass(frozen=True)
class Domain:
    """Checks apply only where their asset is in the graph, and the report's parts where any of the assets is."""

    assets: Callable[[Project], Sequence[dg.AssetsDefinition]]
    tables: Sequence[TableDef] = ()
    checks: Sequence[Check] = ()
    headlines: Callable[[Results], Sequence[Headline]] = lambda _: ()
    sections: Callable[[Results], Sequence[Section]] = lambda _: ()


def inputs_if(**wanted: object) -> dict[str, dg.AssetIn]:
    """`ins` for upstream assets that only some projects have. They arrive in `**inputs`, as `Outputs`."""
    return {name: dg.AssetIn() for name, present in wanted.items() if present}
