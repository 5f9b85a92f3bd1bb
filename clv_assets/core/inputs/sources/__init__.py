"""Opens a section's source as parts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.sources.columnar import frame_part, parquet_part
from clv_assets.core.inputs.sources.databases import database_part
from clv_assets.core.inputs.sources.delimited import delimited_part
from clv_assets.core.inputs.sources.files import PARQUET, named_files, unchanged
from clv_assets.core.inputs.sources.json_lines import json_lines_part
from clv_assets.core.inputs.sources.queries import query_part
from clv_assets.core.inputs.sources.workbooks import sheet_parts
from clv_assets.core.settings.inputs import Source


@contextmanager
def opened(source: Source, frame: pd.DataFrame | None = None) -> Iterator[list[Part]]:
    """The source's parts. Files are read more than once, so they must stay as they are until the block ends."""
    if frame is not None:
        yield [frame_part(frame)]
    elif source.database:
        yield [database_part(source)]
    else:
        with unchanged(source):
            if source.path:
                yield _parts(source.path, source)
            else:
                yield [query_part(source, {name: _parts(path, source) for name, path in source.files.items()})]


def _parts(pattern: str, source: Source) -> list[Part]:
    parts = [part for file, path in named_files(pattern).items() for part in _file_parts(path, file, source)]
    if not parts:
        raise InputError(f"{pattern}: it is empty. Export it again, with a header and rows.")
    return parts


def _file_parts(path: Path, file: str, source: Source) -> list[Part]:
    try:
        with path.open("rb") as stream:
            if not stream.read(1):
                return []
        match Path(path.name.lower().removesuffix(".gz")).suffix:
            case suffix if suffix in PARQUET:
                return [parquet_part(path, file)]
            case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
                return sheet_parts(path, file, source.sheets)
            case ".jsonl" | ".ndjson" | ".json":
                return [json_lines_part(path, file)]
            case _:
                return [delimited_part(path, file, source.encoding)]
    except OSError as error:
        raise InputError(f"{file}: it cannot be read ({error.strerror or error}). Check the file.") from None
