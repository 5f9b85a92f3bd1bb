"""The files that a source names."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import commonpath
from pathlib import Path

from clv_assets.core.errors import InputError
from clv_assets.core.settings.inputs import Source

PARQUET = (".parquet", ".pq")


def named_files(pattern: str) -> dict[str, Path]:
    """Each by its path from the folder that holds them all."""
    if not (paths := _matches(pattern)):
        raise InputError(f"{pattern}: no such file. Check the path.")
    folder = commonpath([path.parent for path in paths])
    return {str(path.relative_to(folder)): path for path in paths}


@contextmanager
def unchanged(source: Source) -> Iterator[None]:
    """Stop if the source's files are not, after the block, as they were before it."""
    patterns = [source.path] if source.path else list(source.files.values())
    before = _stamps(patterns)
    try:
        yield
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
    return sorted(path for name in found if (path := folder / name).is_file() and not path.name.startswith("~$"))


def _stamps(patterns: list[str]) -> dict[Path, tuple[int, int, int]]:
    stats = {path: path.stat() for pattern in patterns for path in _matches(pattern)}
    return {path: (stat.st_size, stat.st_mtime_ns, stat.st_ino) for path, stat in stats.items()}
