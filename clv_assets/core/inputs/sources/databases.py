"""A query on the user's database, fetched a chunk at a time."""

import os
from pathlib import Path
from urllib.parse import quote

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.sources.cells import spooled
from clv_assets.core.inputs.sources.columnar import parquet_part
from clv_assets.core.settings.inputs import PASSWORD_VARIABLE, Source

CHUNK_ROWS = 10_000


def database_part(source: Source) -> Part:
    import sqlalchemy as sa

    assert source.database
    assert source.query
    variables = PASSWORD_VARIABLE.findall(source.database) + ([source.password_env] if source.password_env else [])
    if unset := [name for name in variables if name not in os.environ]:
        raise InputError(f"database: the environment variable {unset[0]} is not set. Set it and run again.")
    secrets = [os.environ[name] for name in variables]
    try:
        url = sa.make_url(_expanded(source.database))
        secrets.append(url.password or "")  # The variable may hold the whole URL.
        if source.password_env:
            url = url.set(password=os.environ[source.password_env])
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
            raise FileNotFoundError(f"no such file: {url.database}")  # SQLite would create it.
        # The transaction is never committed.
        with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
            streaming = connection.execution_options(stream_results=True, no_parameters=True)
            result = streaming.exec_driver_sql(source.query)
            stored = spooled(list(result.keys()), result.yield_per(CHUNK_ROWS))
    except ImportError as error:
        fault = f"its driver, {error.name}, is not installed. For PostgreSQL, install clv-assets[postgres]"
    except (sa.exc.SQLAlchemyError, ValueError, OSError) as error:
        fault = " ".join(str(getattr(error, "orig", error)).split()).rstrip(".") + ". Check `database` and `query`"
    else:
        return parquet_part(stored, "database")
    # Raised out here so that the driver's error, which can quote the password, is not chained to it.
    for secret in filter(None, secrets):
        fault = fault.replace(secret, "***").replace(quote(secret, safe=""), "***")
    raise InputError(f"database: {fault}.")


def _expanded(url: str) -> str:
    if whole := PASSWORD_VARIABLE.fullmatch(url):
        return os.environ[whole[1]]
    return PASSWORD_VARIABLE.sub(lambda variable: quote(os.environ[variable[1]], safe=""), url)
