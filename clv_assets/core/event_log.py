"""Keep Dagster's SQLite event log open for the length of a run.

Left alone, it builds an engine, compiles the statement and flushes the file for each of a run's thousand reads and
writes, which takes a sixth of a daily run.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any

import dagster as dg
import sqlalchemy as sql

BUSY_SECONDS = 60


@contextmanager
def kept_open(instance: dg.DagsterInstance, this_run: str) -> Iterator[None]:
    storage: Any = instance.event_log_storage
    if not hasattr(storage, "conn_string_for_shard") or "run_connection" in vars(storage):
        yield  # It is not SQLite, or it is open already.
        return
    usual = storage.run_connection

    @cache
    def engine(shard: str) -> sql.Engine:
        with usual(shard):  # Dagster creates the tables.
            kept = sql.create_engine(storage.conn_string_for_shard(shard), connect_args={"timeout": BUSY_SECONDS})
        # The files have a write-ahead log, so a power cut can then lose the last events but cannot corrupt them.
        sql.event.listen(kept, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = NORMAL"))
        closing.callback(kept.dispose)
        return kept

    def connection(run_id: str) -> AbstractContextManager[sql.Connection]:
        return engine(run_id).begin() if run_id == this_run else usual(run_id)

    with ExitStack() as closing:
        storage.run_connection, storage.index_connection = connection, lambda: engine("index").begin()
        try:
            yield
        finally:
            del storage.run_connection, storage.index_connection
