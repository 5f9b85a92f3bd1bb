"""Reading and checking what users pass to the estimators."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clv_assets.models.errors import InvalidCustomer


def refuse(table: pd.DataFrame, bad: np.ndarray, rule: str, *columns: str) -> None:
    """Raise if any row is `bad`, naming the first such customer and their values."""
    if not bad.any():
        return
    row, others = int(bad.argmax()), int(bad.sum()) - 1
    customer = table["customer_id"].iloc[row] if "customer_id" in table else table.index[row]
    values = ", ".join(f"{name} = {table[name].iloc[row]}" for name in columns)
    more = f" (and {others:,} more)" if others else ""
    raise InvalidCustomer(f"Customer {customer}{more} has {values}: {rule}.")


def numbers(table: pd.DataFrame, name: str, *, missing_ok: bool = False) -> np.ndarray:
    """A column as finite floats, with NaN for NULL where that is allowed."""
    if name not in table:
        raise ValueError(f'The table has no column "{name}". Its columns are: {", ".join(map(str, table.columns))}.')
    column = table[name]
    if column.dtype.kind in "mM":
        raise ValueError(f'Column "{name}" holds dates or durations. Pass plain numbers, with time in days.')
    if column.dtype in (np.int64, np.int32):
        return column.to_numpy().astype(float)
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    bad = ~np.isfinite(values)
    refuse(table, bad & column.notna().to_numpy() if missing_ok else bad, "it must be a finite number", name)
    return values


def counts(table: pd.DataFrame, name: str) -> np.ndarray:
    values = numbers(table, name)
    refuse(table, (values < 0) | (values != np.floor(values)), "it must be a whole number, 0 or more", name)
    return values


def durations(days: ArrayLike) -> np.ndarray:
    """One or more lengths of time, as a vector."""
    values = np.atleast_1d(np.asarray(days, dtype=float))
    if values.ndim != 1 or not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError(f"The time ahead must be finite and 0 or more, not {values.squeeze()}.")
    return values


def duration(days: float) -> float:
    return durations([days]).item()
