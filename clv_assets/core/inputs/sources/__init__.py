"""Opens a section's source as parts."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import commonpath
from pathlib import Path

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.sources.columnar import frame_part, parquet_part
from clv_assets.core.inputs.sources.databases import database_part
from clv_assets.core.inputs.sources.delimited import delimited_part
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
        patterns = [source.path] if source.path else list(source.files.values())
        before = _stamps(patterns)
        try:
            if source.path:
                yield _parts(source.path, source)
            else:
                yield [query_part(source, {name: _parts(path, source) for name, path in source.files.items()})]
        finally:
            # Also after a fault, which a half-written file would explain.
            if changed := before.items() ^ _stamps(patterns).items():
                raise InputError(f"{min(changed)[0]}: it changed while it was read. Run again once it is complete.")


def _matches(pattern: str) -> list[Path]:
    if Path(pattern).is_file():
        return [Path(pattern)]
    if Path(pattern).is_dir():
        raise InputError(f'{pattern}: this is a folder. Name a file, or several as in "{Path(pattern) / "*.csv"}".')
    # Folders that exist are meant literally, even with brackets in their names.
    folder = next(parent for parent in Path(pattern).parents if parent.is_dir())
    found = glob.glob(str(Path(pattern).relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file called ~$name beside an open workbook.
    paths = sorted(path for name in found if (path := folder / name).is_file() and not path.name.startswith("~$"))
    if not paths:
        raise InputError(f"{pattern}: no such file. Check the path.")
    return paths


def _stamps(patterns: list[str]) -> dict[Path, tuple[int, int, int]]:
    stats = {path: path.stat() for pattern in patterns for path in _matches(pattern)}
    return {path: (stat.st_size, stat.st_mtime_ns, stat.st_ino) for path, stat in stats.items()}


def _parts(pattern: str, source: Source) -> list[Part]:
    paths = _matches(pattern)
    folder = commonpath([path.parent for path in paths])
    parts = [part for path in paths for part in _file_parts(path, str(path.relative_to(folder)), source)]
    if not parts:
        raise InputError(f"{pattern}: it is empty. Export it again, with a header and rows.")
    return parts


def _file_parts(path: Path, file: str, source: Source) -> list[Part]:
    try:
        with path.open("rb") as stream:
            if not stream.read(1):
                return []
        match Path(path.name.lower().removesuffix(".gz")).suffix:
            case ".parquet" | ".pq":
                return [parquet_part(path, file)]
            case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
                return sheet_parts(path, file, source.sheets)
            case ".jsonl" | ".ndjson" | ".json":
                return [json_lines_part(path, file)]
            case _:
                return [delimited_part(path, file, source.encoding)]
    except OSError as error:
        raise InputError(f"{file}: it cannot be read ({error.strerror or error}). Check the file.") from None
