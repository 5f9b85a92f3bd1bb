"""The RFM table for a notebook."""

import os
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from clv_assets.core.inputs import read_transactions
from clv_assets.core.project import validated
from clv_assets.core.sql import Query, workspace
from clv_assets.purchases.history import History

MEGABYTES_PER_CORE = 200


def summarize(
    transactions: pd.DataFrame | str | Path,
    as_of: str | date | None = None,
    *,
    timezone: str | None = None,
    gaps: bool = False,
    **columns: Any,
) -> pd.DataFrame:
    """The `rfm` table of a DataFrame or a file, indexed by customer_id.

    `as_of` is the first day of the future. `gaps` adds `log_gap_sum`, which MBG/CNBD-k needs, at the cost of sorting
    every purchase. `columns` takes the settings of `[transactions]`, such as `customer_id="Client"` or
    `date_format="%d/%m/%Y"`.
    """
    frame = transactions if isinstance(transactions, pd.DataFrame) else None
    source = {"path": "DataFrame" if frame is not None else str(transactions), **columns}
    project = validated({"transactions": source, "as_of": as_of, "timezone": timezone}, Path("summarize").absolute())
    assert project.transactions
    # Left alone, DuckDB takes most of the machine's memory from the notebook. Spilling beyond this costs little time.
    memory_limit = f"{MEGABYTES_PER_CORE * max(os.cpu_count() or 1, 2)}MB"
    with TemporaryDirectory() as scratch, workspace(Path(scratch), memory_limit):
        reading = read_transactions(
            project.transactions, today=project.today(), timezone=timezone, frame=frame, count_identical=False
        )
        rfm = History.from_lines(reading.rows, project.as_of, project.today()).rfm(gaps=gaps)
        return Query("SELECT * FROM rfm ORDER BY customer_id", rfm=rfm).df().set_index("customer_id")
