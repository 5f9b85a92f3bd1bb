"""A PostgreSQL server of the tests' own, on loopback. Import the fixture into a test module to use it."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def postgres(need):
    """The server's `url`, without a password, and its `password`."""
    programs = need(sorted(Path("/usr/lib/postgresql").glob("*/bin")), "PostgreSQL")[-1]
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    password = "s3cret p@ss/word"
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "-U", "clv", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            yield SimpleNamespace(url=f"postgresql://clv@127.0.0.1:{port}/postgres", password=password)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
