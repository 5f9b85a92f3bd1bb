"""What a section asks of the reader, and what it gets back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from clv_assets.core.sql import Table

SQL = Path(__file__).parent / "sql"
UNREADABLE_SHARE = 0.01


@dataclass(frozen=True)
class Field:
    """One of our columns. The section's setting of the same name maps it to the user's."""

    name: str
    kind: Literal["id", "text", "date", "money", "number", "flag"]
    usual_names: tuple[str, ...] = ()  # Best first. Case, spaces, accents and punctuation do not matter.
    required: bool = True  # An optional field that is not found is absent from the rows.
    may_be_blank: bool = False
    may_be_future: bool = False
    may_be_unreadable: bool = False  # For a detail that is not worth a row: it becomes NULL.


@dataclass(frozen=True)
class Reading:
    """An input, with every row accounted for."""

    rows: Table  # The accepted rows: the fields under our names, with file and row_number.
    rejected_rows: Table  # input, file, row_number, reason, values
    input_summary: pd.DataFrame  # input, status, rows, amount
    understood: list[str]
    columns: dict[str, str]  # Our name -> the user's.
    currency: str | None = None
    anonymous_sales: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame({"day": pd.to_datetime([]), "amount": pd.Series(dtype=float)})
    )
