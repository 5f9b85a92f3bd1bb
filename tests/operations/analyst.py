"""Somebody with the database open in a program of their own."""

import subprocess
import sys
from contextlib import contextmanager

PROGRAM = """
import duckdb, sys
database = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "read")
if sys.argv[2] == "write":
    database.execute("CREATE TABLE mine AS SELECT 42 AS answer")
print("open", flush=True)
for _ in sys.stdin:
    print(database.sql("SELECT count(*) FROM runs").fetchall()[0][0], flush=True)
"""


@contextmanager
def analyst_with_open(database, mode, python=sys.executable, **options):
    """Gives a function by which they count the runs. They are killed in the end, which leaves their log unmerged."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-c", PROGRAM, database, mode], **(pipes | options)) as analyst:

        def count_runs():
            print(file=analyst.stdin, flush=True)
            return int(analyst.stdout.readline())

        try:
            assert analyst.stdout.readline() == "open\n"
            yield count_runs
        finally:
            analyst.kill()
