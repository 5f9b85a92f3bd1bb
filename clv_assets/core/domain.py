"""What a domain adds to the graph, the database and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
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


def only_with(asset: str, table: str | None = None) -> Callable[[Callable[..., Returned]], Callable[..., Returned]]:
    """Goes under `dg.asset`: return nothing unless the input `asset` has rows in `table`, by default its own.

    Only the data shows whether there are buyers or subscribers, so the graph has the assets of both.
    """

    def guard(compute: Callable[..., Returned]) -> Callable[..., Returned]:
        @wraps(compute)
        def guarded(**inputs: Any) -> Returned:
            return compute(**inputs) if len(inputs[asset].tables.get(table or asset, ())) else {}

        return guarded

    return guard
