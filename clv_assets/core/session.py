"""One run's hold on the output folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from clv_assets.core.errors import InputError
from clv_assets.core.project import Project
from clv_assets.core.sql import workspace
from clv_assets.core.store import Store


@contextmanager
def hold(out: Path, project: Project) -> Iterator[Store]:
    """Lock the folder, and give queries a scratch folder in it. The system frees the lock of a killed run."""
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from None
    scratch = out / ".scratch"
    try:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        with workspace(scratch, project.memory_limit):
            yield Store(out, project)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
