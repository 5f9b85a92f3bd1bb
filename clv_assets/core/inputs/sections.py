"""Reads any section by its fields."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import names
from clv_assets.core.inputs.columns import Choice, choose, listed, named
from clv_assets.core.inputs.conversions import number
from clv_assets.core.inputs.inference import inferred_types
from clv_assets.core.inputs.parts import Part, connect_with_macros
from clv_assets.core.inputs.reading import SQL, Field, Reading
from clv_assets.core.inputs.repeats import fingerprint, other_columns, overlap, without
from clv_assets.core.inputs.screening import accounts
from clv_assets.core.inputs.sources import opened
from clv_assets.core.inputs.typed import Input
from clv_assets.core.inputs.wording import understood
from clv_assets.core.settings.inputs import Customers, Events, Source
from clv_assets.core.sql import Query, Table, quoted, scratch_path


def column_names(source: Source) -> list[str]:
    """The columns of the source's first file or sheet. A query has to run for this."""
    with opened(source) as parts:
        return parts[0].schema.names


def with_columns(parts: list[Part], choose_in: Callable[[Part], Choice]) -> tuple[list[Part], Choice]:
    """The parts to read and their columns. A workbook may have other sheets, but every file must fit."""
    choices, faults = {}, {}
    for part in parts:
        try:
            choices[part] = choose_in(part)
        except InputError as fault:
            if not part.is_sheet:
                raise
            faults[part] = fault
    if not choices:
        raise faults[max(faults, key=lambda part: len(part.schema))]
    choice = max(choices.values(), key=lambda choice: len(choice.fields))
    needed = [choice.columns[it.name] for it in choice.fields if it.required]
    fitting = [part for part in choices if all(map(part.find, needed))]
    for part in parts:
        if part in choices and part not in fitting:
            raise InputError(
                f"{part.file}: it does not have all of {listed(needed)}, as the others do. "
                "Give its columns the same names, or leave it out (of a workbook, with `sheets`)."
            )
        if part not in fitting:
            choice.notes.append(f"{part.file} was skipped: it does not have the columns.")
    return fitting, choice


def read_input(
    name: str,
    source: Source,
    fields: Sequence[Field],
    *,
    today: date,
    timezone: str | None,
    attributes: bool = False,
    unique: str | None = None,
) -> Reading:
    """Read a section's fields and, with `attributes`, its other columns. `unique` names a field that is a key."""
    with opened(source) as parts:
        parts, choice = with_columns(parts, lambda part: choose(name, source, fields, part))
        it = Input(name, source, parts, choice, today, timezone)
        kept = _attributes(it) if attributes else {}
        numeric = {alias for alias, own in kept.items() if all(it.column(part, own).is_number for part in parts)}

        def select(part: Part) -> str:
            columns = [quoted(field.name) for field in choice.fields]
            for alias, own in kept.items():
                value = it.column(part, own)
                cast = number(value, None, "DOUBLE") if alias in numeric else value.text
                columns.append(f"{cast} AS {quoted(alias)}")
            return ", ".join([*columns, f"{fingerprint(it, part)} AS _rest"])

        lines = it.readable(select, lambda part: part.schema.names if attributes else other_columns(it, part))
        marks = overlap(lines, [*choice.columns, "_rest"]) if len(parts) > 1 else None
        if unique:
            marks = _repeated(it, lines, unique)
        accepted = without(lines, marks)
        rejected_rows, summary = accounts(it, accepted, marks)
    typed = inferred_types(accepted, [alias for alias in kept if alias not in numeric], source)
    columns = [f"{typed.get(own, quoted(own))} AS {quoted(own)}" for own in accepted.columns if own != "_rest"]
    with connect_with_macros() as connection:
        connection.register("accepted", accepted.relation(connection))
        statement = f"SELECT {', '.join(columns)} FROM accepted ORDER BY file, row_number"
        connection.sql(statement).write_parquet(str(path := scratch_path(".parquet")))
    return Reading(Table(path), rejected_rows, summary, understood(it), choice.columns)


def _attributes(it: Input) -> dict[str, str]:
    """The columns to keep, by the name that each gets. SQL ignores case, so "Channel" cannot stand beside channel."""
    first = it.parts[0]
    listed_as = {named(first, name, "covariates", it.section): name for name in getattr(it.source, "covariates", [])}
    ours = {*it.choice.columns, "file", "row_number", "_rest"}
    kept = {}
    for own in first.schema.names:
        alias = listed_as.get(own, own)
        if own in it.choice.columns.values() and (own not in listed_as or alias.casefold() in ours):
            continue
        if not own.startswith("Unnamed: "):
            kept[f"{alias} (input)" if alias.casefold() in ours else alias] = own
    return kept


def _repeated(it: Input, lines: Table, key: str) -> Table:
    """Copies of a row count once. Rows that share the key and differ leave no right choice."""
    keyed = Query(
        f"SELECT {quoted(key)} AS key, hash(*COLUMNS(* EXCLUDE (file, row_number, _rest))) AS content, file, row_number"
        " FROM lines",
        lines=lines,
    ).table()
    for row in Query(SQL / "conflicting_keys.sql", keyed=keyed).df().itertuples():
        raise InputError(
            f'{row.file}: "{it.choice.columns[key]}" must be unique, but {row.key!r} has rows that differ '
            f"({row.places}). Keep one row for each."
        )
    return Query(SQL / "repeated_keys.sql", keyed=keyed).table()


def read_customers(source: Customers, *, today: date, timezone: str | None) -> Reading:
    fields = [Field("customer_id", "id", (*names.CUSTOMER_ID, "id"))]
    if source.channel:
        fields.append(Field("channel", "text", may_be_blank=True))
    return read_input(
        "customers", source, fields, today=today, timezone=timezone, attributes=True, unique="customer_id"
    )


def read_events(source: Events, *, today: date, timezone: str | None) -> Reading:
    fields = [
        Field("customer_id", "id", names.CUSTOMER_ID),
        Field("date", "date", names.EVENT_DATE),
        Field("event", "text", names.EVENT),
    ]
    reading = read_input("events", source, fields, today=today, timezone=timezone)
    return replace(reading, rows=Query("SELECT * RENAME (date AS day) FROM events", events=reading.rows).table())
