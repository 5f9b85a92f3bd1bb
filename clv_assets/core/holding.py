"""One run's hold on the output folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from clv_assets.core.errors import InputError
from clv_assets.core.folder import claim
from clv_assets.core.project import Project
from clv_assets.core.sql import workspace
from clv_assets.core.store import Store


@contextmanager
def locked(out: Path, wait_seconds: float = 0) -> Iterator[None]:
    """One run at a time. The thread that has the lock may take it again, and the system frees a killed run's."""
    claim(out)
    lock = FileLock(out / ".lock", is_singleton=True)
    try:
        lock.acquire(wait_seconds)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def hold(out: Path, project: Project) -> Iterator[Store]:
    """Lock the folder, and give queries a scratch folder in it."""
    scratch = out / ".scratch"
    with locked(out):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            with workspace(scratch, project.memory_limit):
                yield Store(out, project)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
