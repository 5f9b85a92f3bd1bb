"""Says how an input's columns were read."""

from clv_assets.core.inputs.columns import listed
from clv_assets.core.inputs.conversions import Column
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.reading import Field
from clv_assets.core.inputs.typed import Input


def understood(it: Input) -> list[str]:
    columns = ", ".join(f'{ours} = "{theirs}"' for ours, theirs in it.choice.columns.items())
    said = [f"Read {it.rows:,} rows from {listed([part.file for part in it.parts])}.", f"Columns: {columns}."]
    said += [*it.choice.notes, *dict.fromkeys(note for part in it.parts for note in part.notes)]
    ways = [
        (field.kind == "date", _way(it, part, field, column)) for part in it.parts for field, column in it.columns(part)
    ]
    for title, of_dates in (("Date format", True), ("Decimal mark", False)):
        if found := dict.fromkeys(way for is_date, way in ways if way and is_date == of_dates):
            said.append(f"{title}: {'; '.join(found)}.")
    return said


def _way(it: Input, part: Part, field: Field, column: Column) -> str | None:
    spelling, evidence = it.spellings.get((part, field.name)), it.evidence.get((part, field.name))
    if field.kind not in ("date", "money", "number") or field.may_be_unreadable or column.sql == "NULL":
        return None
    if not column.is_spelled(field):
        return "stored as dates" if field.kind == "date" else "stored as numbers"
    if field.kind != "date":
        return "comma, as in 1.234,50" if spelling == "," else "point, as in 1,234.50"
    if it.source.date_format or not evidence:
        return it.source.date_format or "year-month-day"
    if not evidence.sample:
        return None
    if evidence.answer or evidence.either_example:
        return f"{spelling} first, as in {evidence.sample}"
    return f"as in {evidence.sample}"
