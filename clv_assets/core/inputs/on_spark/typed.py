"""An input whose rows Spark holds."""

from collections.abc import Callable
from dataclasses import dataclass

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.on_spark.macros import inlined
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.typed import Input
from clv_assets.core.sql import RowQuery, Table


@dataclass(kw_only=True)
class SparkInput(Input):
    raw: Table  # All of the parts, which have the same columns.

    def readable(self, select: Callable[[Part], str], also: Callable[[Part], list[str]]) -> Table:
        for field, column in self.columns(self.parts[0]):
            if column.is_spelled(field):
                kind = "dates" if field.kind == "date" else "numbers"
                raise InputError(
                    f'{self.parts[0].file}: "{column.name}" is stored as {column.type}, and Spark reads only typed '
                    f"columns. Store it as {kind}, or cast it in a `query` or a view."
                )
        return self._rows(select, "WHERE fault IS NULL")

    def others(self, select: Callable[[Part], str], accepted: Table, marks: Table | None) -> Table:
        if marks is None:
            return self._rows(select, "WHERE false" if len(accepted) == self.rows else "WHERE fault IS NOT NULL")
        # The marks are few, where a join with the accepted rows would move them all.
        marked = "LEFT JOIN (SELECT file, row_number, reason FROM marks) USING (file, row_number)"
        return self._rows(select, f"{marked} WHERE coalesce(fault, reason) IS NOT NULL", marks=marks)

    def _rows(self, select: Callable[[Part], str], which: str, **tables: Table) -> Table:
        statement = f"SELECT {select(self.parts[0])}, file, row_number FROM ({self.typed(self.parts[0])}) {which}"
        return RowQuery(inlined(statement), raw=self.raw, **tables).table()
