"""Asset checks, as plain functions that both Dagster and the release can ask."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import dagster as dg
import pyarrow as pa

from clv_assets.core.privacy import mask_emails
from clv_assets.core.sql import RowQuery, Table, quoted
from clv_assets.core.store import Store
from clv_assets.core.tables import TableDef


@dataclass(frozen=True)
class Check:
    """`find_problems` returns a sentence for each fault. Its name and docstring show in the UI."""

    asset: str
    find_problems: Callable[[Store], list[str]]
    blocking: bool = True
    also_reads: tuple[str, ...] = ()  # Assets that are not upstream of `asset`.

    @property
    def name(self) -> str:
        return self.find_problems.__name__

    def run(self, store: Store) -> list[str]:
        problems = self.find_problems(store)
        (store[self.asset].folder / f"{self.name}.check").write_text(json.dumps(problems))
        return problems

    def problems(self, store: Store) -> list[str]:
        """The verdict on the asset as stored, reached now if the check was left out of its run."""
        verdict = store[self.asset].folder / f"{self.name}.check"
        return json.loads(verdict.read_text()) if verdict.exists() else self.run(store)

    def definition(self) -> dg.AssetChecksDefinition:
        @dg.asset_check(
            asset=self.asset,
            name=self.name,
            description=self.find_problems.__doc__,
            blocking=self.blocking,
            additional_deps=self.also_reads,
        )
        def check(context: dg.AssetCheckExecutionContext, store: dg.ResourceParam[Store]) -> dg.AssetCheckResult:
            if problems := mask_emails("\n".join(self.run(store))):
                (context.log.error if self.blocking else context.log.warning)(problems)
            return dg.AssetCheckResult(
                passed=not problems,
                severity=dg.AssetCheckSeverity.ERROR if self.blocking else dg.AssetCheckSeverity.WARN,
                metadata={"problems": dg.MetadataValue.text(problems)} if problems else {},
            )

        return check


def soundness_check(asset: str, definitions: Mapping[str, TableDef]) -> Check:
    def tables_are_sound(store: Store) -> list[str]:
        """In published tables, keys are unique, values present and finite, and probabilities between 0 and 1."""
        tables = store[asset].tables.items()
        return [fault for name, table in tables if name in definitions for fault in faults(table, definitions[name])]

    return Check(asset, tables_are_sound)


def faults(table: Table, definition: TableDef) -> list[str]:
    """How a table departs from its definition, each with an example."""
    if not len(table):
        return []
    if missing := set(definition.key) - set(table.columns):
        return [f"{definition.name} lacks its key {', '.join(sorted(missing))}."]
    key = ", ".join(map(quoted, definition.key))
    conditions = _bad_values(table, definition)
    counts = ", ".join(f"count(*) FILTER ({sql}) AS {quoted(fault)}" for fault, sql in conditions.items())
    found = RowQuery(f"SELECT {counts} FROM given", given=table).row() if conditions else {}
    examples = {
        f"{count:,} rows where {fault}": f"SELECT {key or '*'} FROM given WHERE {conditions[fault]}"
        for fault, count in found.items()
        if count
    }
    if key:
        examples["a repeated key"] = f"SELECT {key} FROM given GROUP BY ALL HAVING count(*) > 1"
    rows = {fault: RowQuery(f"{sql} LIMIT 3", given=table).df() for fault, sql in examples.items()}
    return [
        f"{definition.name} has {fault}, such as {bad.astype(str).to_dict('records')}."
        for fault, bad in rows.items()
        if len(bad)
    ]


def _bad_values(table: Table, definition: TableDef) -> dict[str, str]:
    conditions = {}
    for stored in table.schema:
        if column := definition.columns.get(stored.name):
            name = quoted(stored.name)
            if not column.optional:
                conditions[f"{stored.name} is missing"] = f"{name} IS NULL"
            if pa.types.is_floating(stored.type):
                conditions[f"{stored.name} is not finite"] = f"NOT isfinite({name})"
            if column.is_probability:
                conditions[f"{stored.name} is not between 0 and 1"] = f"{name} NOT BETWEEN 0 AND 1"
    return conditions
