"""Whether an output folder is ours to write in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from clv_assets.core.errors import InputError
from clv_assets.core.locations import DATABASE, REPORT
from clv_assets.core.results import open_database
from clv_assets.core.sql import workspace

FORMAT_VERSION = 1
MARKER = ".clv-format"
SCRATCH_PREFIX = ".clv-scratch-"
# All that runs write. Anything else in the folder is never touched.
_OUR_NAMES = (
    DATABASE,
    REPORT,
    "current",
    "releases",
    "assets",
    "dagster",
    "mlflow",
    "demos",
    "launch.json",
    ".scratch",
)


def claim(out: Path) -> None:
    """Mark the folder as ours, unless that would overwrite the user's files or a newer version's results."""
    marker = out / MARKER
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    if not marker.exists():
        if theirs := [name for name in _OUR_NAMES if (out / name).exists() or (out / name).is_symlink()]:
            raise InputError(
                f"{out} holds {', '.join(theirs)}, which clv did not write and would replace. Choose another --out."
            )
        out.mkdir(parents=True, exist_ok=True)
        marker.write_text(str(FORMAT_VERSION))
    _require_writable(out)
    versions = [int(marker.read_text() or FORMAT_VERSION)]
    # The marker speaks for a database that is missing, or that somebody has open for writing.
    with suppress(InputError, duckdb.Error), open_database(out) as database:
        versions += database.sql("SELECT coalesce(max(format_version), 0) FROM runs").fetchall()[0]
    if max(versions) > FORMAT_VERSION:
        raise InputError(
            f"{out} was written by a newer clv-assets, in format {max(versions)}; this one knows format "
            f"{FORMAT_VERSION}. Upgrade clv-assets, or choose another --out."
        )


def _require_writable(out: Path) -> None:
    """One run under sudo leaves folders that the usual user can no longer replace."""
    for folder in (out, *(out / name for name in _OUR_NAMES if name != "current"), *out.glob("assets/*")):
        if not os.access(folder, os.W_OK) and folder.is_dir():
            raise InputError(
                f"You may not write in {folder}. Run as its owner, have all of {out} made yours (chown -R), "
                "or choose another --out."
            )


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A place to read inputs before a run holds the folder. Customers' rows do not belong in the system's own."""
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder.absolute()) as scratch, workspace(Path(scratch)):
        yield Path(scratch)
