"""Short digests that say whether code, settings or data have changed."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from clv_assets.core.sql import RowQuery, Table

_NUMERIC_LIBRARIES = ("duckdb", "lifelines", "numpy", "pandas", "scikit-learn", "scipy")


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:20]


@cache
def code_fingerprint() -> str:
    package = Path(__file__).parent.parent
    sources = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".sql"))
    return digest(*(path.read_bytes() for path in sources), *map(version, _NUMERIC_LIBRARIES))


def data_fingerprint(rows: Table | pd.DataFrame) -> str:
    """The same for the same rows in any order."""
    if isinstance(rows, pd.DataFrame):
        return digest(len(rows), pd.util.hash_pandas_object(rows, index=False).sum())
    return digest(RowQuery("SELECT count(*) AS n, sum(hash(r))::VARCHAR AS total FROM given AS r", given=rows).row())
