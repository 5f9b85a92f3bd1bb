"""Call `clv` and read its results as a user would."""

import duckdb
from typer.testing import CliRunner

from clv_assets.cli import app


def clv(*arguments, exit_code=0):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.stderr if exit_code else result.stdout


def query(out, statement):
    with duckdb.connect(str(out / "clv.duckdb"), read_only=True) as database:
        return database.sql(statement).df()


def published_run(out):
    """The id of the current run, which the small graph's report must name too."""
    run_id = query(out, "SELECT run_id FROM runs ORDER BY finished_at").run_id.iloc[-1]
    assert run_id in (out / "report.html").read_text()
    assert query(out, "SELECT (SELECT count(*) FROM rfm) = count(*) AS whole FROM customer_scores").whole[0]
    return run_id
