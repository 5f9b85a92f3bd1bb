"""One run's hold on the output folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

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
    """Lock the folder, and give queries their engines and a scratch folder in it."""
    scratch = out / ".scratch"
    with locked(out):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            with _spark(project) as spark, workspace(scratch, project.memory_limit, spark):
                yield Store(out, project)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _spark(project: Project) -> AbstractContextManager[Any]:
    if project.engine != "spark" or not project.spark_url:
        return nullcontext()
    url = os.path.expandvars(project.spark_url)
    if "${" in url:
        raise InputError(f"spark_url: an environment variable in {project.spark_url} is not set. Set it and run again.")
    needed = ["pyspark", "sqlglot", *(["grpc_status", "zstandard"] if url.startswith("sc://") else [])]
    if missing := [name for name in needed if not find_spec(name)]:
        raise InputError(f'engine = "spark" needs {missing[0]}. Install it with: pip install "clv-assets[spark]"')
    from clv_assets.core.spark import connected

    return connected(url)
