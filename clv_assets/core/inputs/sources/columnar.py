"""Sources whose columns have types already: Parquet files and DataFrames."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import BATCH_ROWS, Batch, Part, distinct_names
from clv_assets.core.inputs.sources.cells import cell_text


def parquet_part(path: Path, file: str, first_row: int = 1) -> Part:
    def unreadable(error: Exception) -> InputError:
        return InputError(f"{file}: it is not a whole Parquet file ({error}). Export it again.")

    try:
        stored = pq.read_schema(path)
    except pa.ArrowException as error:
        raise unreadable(error) from None
    stored_names = dict(zip(distinct_names(stored.names), stored.names, strict=True))

    def read(names: list[str]) -> Iterator[Batch]:
        try:
            with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as parquet:
                wanted = [stored_names[name] for name in names]
                batches = parquet.iter_batches(BATCH_ROWS, columns=wanted, use_threads=False)
                yield from _numbered((batch.select(wanted) for batch in batches), first_row)
        except (pa.ArrowException, OSError, KeyError) as error:
            raise unreadable(error) from None

    return Part(file, pa.schema(zip(stored_names, stored.types, strict=True)), read)


def frame_part(frame: pd.DataFrame) -> Part:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    table = pa.table([_array(column) for _, column in frame.items()], distinct_names(map(str, frame.columns)))
    return Part("DataFrame", table.schema, lambda names: _numbered(table.select(names).to_batches(BATCH_ROWS), 1))


def _array(column: pd.Series) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
        # Arrow would move times with several offsets into the first one's zone.
        if not ((column.dtype == object and pa.types.is_timestamp(array.type)) or "pandas" in str(array.type)):
            return array
    except (pa.ArrowException, OverflowError):
        pass  # Mixed types: read as text, like a sheet's cells.
    return pa.array([None if value is pd.NaT or value is pd.NA else cell_text(value) for value in column], pa.string())


def _numbered(batches: Iterable[pa.RecordBatch], number: int) -> Iterator[Batch]:
    for batch in batches:
        yield batch.columns, pa.array(np.arange(number, number := number + len(batch))), None
