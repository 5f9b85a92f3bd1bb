"""Python as other users, who are not root. Only root can become one: anyone else stays who they are."""

import os
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.manual import ROOT

IS_ROOT = os.geteuid() == 0
# They need no accounts. Both are in one group, as people who share a folder would be.
ENGINEER, ANALYST, TEAM = 61001, 61002, 61000


@dataclass(frozen=True)
class Users:
    folder: Path  # Unlike pytest's own, it is open to them.
    python: Path
    environment: dict[str, str]

    def options(self, user):
        """For `subprocess`."""
        identity = {"user": user, "group": TEAM, "extra_groups": [], "umask": 0o002}
        return {**(identity if IS_ROOT else {}), "env": self.environment, "cwd": self.folder, "text": True}


@pytest.fixture(scope="module")
def users():
    with TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)

        def readable(path, *skipped):
            """A Python installed in root's home is closed to others, so they get a copy."""
            if all(part.stat().st_mode & 0o001 for part in (path, *path.parents)):
                return path
            return shutil.copytree(path, folder / path.name, ignore=shutil.ignore_patterns(*skipped))

        base = readable(Path(sys.base_prefix).resolve(), "site-packages", "test", "*.a")
        libraries = [readable(ROOT.resolve(), ".*"), readable(Path(sysconfig.get_path("purelib")).resolve())]
        environment = {"PYTHONPATH": os.pathsep.join(map(str, libraries)), "LD_LIBRARY_PATH": str(base / "lib")}
        python = base / "bin" / f"python{sysconfig.get_python_version()}"
        yield Users(folder, python, environment | {"HOME": "/nonexistent", "OMP_NUM_THREADS": "1"})
