"""A DuckDB query over named files, each of them read by our reader."""

from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow as pa

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.inference import inferred_types
from clv_assets.core.inputs.parts import Part, connect_with_macros, copy_to, folded
from clv_assets.core.inputs.reading import SQL, UNREADABLE_SHARE
from clv_assets.core.inputs.sources.columnar import parquet_part
from clv_assets.core.settings.inputs import Source
from clv_assets.core.sql import Query, Table, literal, quoted, scratch_path


def query_part(source: Source, files: dict[str, list[Part]]) -> Part:
    assert source.query
    notes: list[str] = []
    (malformed := scratch_path()).mkdir()
    with connect_with_macros() as connection:
        for name, parts in files.items():
            table = _stored(name, parts, notes, malformed)
            text = [field.name for field in table.schema if field.type == pa.string()]
            # Text in Parquet is text by choice.
            typed = {} if parts[0].file.lower().endswith(".parquet") else inferred_types(table, text, source, True)
            columns = ", ".join(f"{typed.get(own, quoted(own))} AS {quoted(own)}" for own in table.columns)
            connection.register(f"_{name}", table.relation(connection))
            connection.execute(f"CREATE TEMP VIEW {quoted(name)} AS SELECT {columns} FROM {quoted('_' + name)}")
        try:
            statements = connection.extract_statements(source.query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("query: it must be one SELECT statement.")
            connection.register("_result", connection.sql(source.query))
            connection.execute(f"COPY _result TO {literal(result := scratch_path('.parquet'))}")
        except duckdb.Error as error:
            raise InputError(f"query: {str(error).strip()}\nIts tables are {', '.join(files)}.") from None
    return replace(parquet_part(result, "query"), notes=notes, malformed=Table(malformed))


def _stored(name: str, parts: list[Part], notes: list[str], malformed: Path) -> Table:
    """One file's or glob's rows, once where parts overlap. Those that cannot be split go to `malformed`."""
    names = parts[0].schema.names
    header = f"[{', '.join(map(literal, names))}]"
    (folder := scratch_path()).mkdir()
    for number, part in enumerate(parts):
        if set(map(folded, part.schema.names)) != set(map(folded, names)):
            if not part.is_sheet:
                raise InputError(f"{part.file}: its columns differ from {parts[0].file}'s. Name it apart in `files`.")
            notes.append(f"{part.file} was skipped: its columns differ from {parts[0].file}'s.")
            continue
        own = [part.sql(part.find(column) or column) for column in names]
        columns = ", ".join(f"{column} AS {quoted(alias)}" for column, alias in zip(own, names, strict=True))
        cells = f"[{', '.join(f'{column}::VARCHAR' for column in own)}]"
        is_text = all(kind == pa.string() for kind in part.schema.types)
        wanted = f"layout_row({cells}, {header}) IS NULL" if is_text else "true"
        if is_text:  # A line of words on its own, such as when the export was made.
            wanted += f" AND NOT coalesce(broken = {own[0]} AND regexp_matches(broken, '\\pL.* '), false)"
        with part.scan(part.schema.names) as connection:
            select = f"SELECT {columns}, {number} AS _part, row_number AS _row, broken AS _broken FROM raw"
            copy_to(connection, f"{select} WHERE {wanted}", folder / f"{number:06}.parquet")
        stored = Table(folder / f"{number:06}.parquet")
        if left_out := part.rows - len(stored):
            notes.append(f"{left_out:,} empty, totals or note rows of {part.file} were left out of the query.")
        notes += _set_aside(part.file, stored, malformed)
    table, columns = Table(folder), ", ".join(map(quoted, names))
    whole = "coalesce(_broken, '') = ''"
    if len(table.files) == 1:
        return Query(f"SELECT {columns} FROM stored WHERE {whole}", stored=table).table()
    table = Query(f"FROM stored WHERE {whole}", stored=table).table()
    once = Query(once_across_parts(names), stored=table).table(any_order=True)
    notes += overlap_notes(name, len(table) - len(once))
    return once


def once_across_parts(names: list[str]) -> str:
    return (SQL / "once_across_parts.sql").read_text().format(columns=", ".join(map(quoted, names)))


def overlap_notes(name: str, copies: int) -> list[str]:
    return [f"{copies:,} rows that several files of {name} hold count once."] if copies else []


def _set_aside(file: str, stored: Table, malformed: Path) -> list[str]:
    """The limit holds for each file, since a small one that is joined to a large one can spoil many rows."""
    rows = Query(SQL / "malformed_rows.sql", stored=stored, file=file).table()
    if not len(rows):
        return []
    if len(rows) > UNREADABLE_SHARE * len(stored):
        first = Query("FROM stored WHERE _broken <> '' ORDER BY _row LIMIT 1", stored=stored).row()
        raise InputError(
            f"{file}: {len(rows):,} of {len(stored):,} rows do not have the header's columns, and the limit is 1% "
            f"(row {first['_row']:,}: {first['_broken'][:80]}). Mend these rows."
        )
    rows.copy_to(malformed / rows.path.name)
    return [f"{len(rows):,} rows of {file} do not have the header's columns, and were set aside before the query."]
