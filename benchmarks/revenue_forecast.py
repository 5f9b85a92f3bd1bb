"""The backtested revenue of the whole business against two simple rules.

    python benchmarks/revenue_forecast.py PROJECT_OR_RESULTS...

A project or transactions file is run first. A folder of results is read as it is. A ratio below 1 beats the rule.
"""

import argparse
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from clv_assets.core.project import load_project
from clv_assets.core.results import open_database
from clv_assets.runner import materialize
from clv_assets.valuation.revenue import errors_by_horizon


def errors(out: Path) -> pd.DataFrame:
    with open_database(out) as database:
        table = errors_by_horizon(database.sql("FROM revenue_backtest WHERE business = 'transactions'").df())
    return table.assign(ratio=table["forecast_error"] / table["rule_error"])


def measure(source: Path, as_of: date | None) -> pd.DataFrame:
    if source.is_dir():
        return errors(source)
    with TemporaryDirectory() as out:
        materialize(load_project(source, as_of=as_of), Path(out))
        return errors(Path(out))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--as-of", type=date.fromisoformat, help="Cut the logs short, for a quicker run.")
    arguments = parser.parse_args()
    for source in arguments.sources:
        print(f"\n{source.name}\n{measure(source, arguments.as_of).round(3).to_string(index=False)}")
