"""Whether the brand assets' time and memory grow in step with the rows.

    python benchmarks/brands.py [PROJECT] [--times 10]

Runs them, each size in a process of its own, on a project's lines and on that many copies with new customer ids.
The default project is the brand demo. Memory is the process's peak, imports included.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
import pandas as pd

from clv_assets.core.inputs import read_transactions
from clv_assets.core.project import Project, load_project
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import Query, workspace
from clv_assets.definitions import BRANDS, build_definitions
from clv_assets.demos import write_demo
from clv_assets.runner import materialize

COPIES = """
SELECT customer_id || '-' || copy AS customer_id, day, amount, brand, category FROM lines, range($copies) AS _ (copy)
"""


def measure(project: Project, out: Path) -> dict[str, float]:
    names = [asset.key.path[-1] for asset in BRANDS.assets(project)]
    starts: list[tuple[str, float]] = []
    materialize(project, out, names, on_step=lambda step: starts.append((step, time.process_time())))
    seconds = pd.Series(dict(starts) | {"end": time.process_time()}).diff().shift(-1).dropna()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return seconds[names].add_suffix(" CPU s").to_dict() | {"all CPU s": seconds.sum(), "peak MB": peak_mb}


def copied(project: Project, copies: int, out: Path) -> tuple[Project, int]:
    """The project on copies of its lines, read and made into purchases, and how many lines those are."""
    with TemporaryDirectory() as scratch, workspace(Path(scratch)):
        lines = read_transactions(project.transactions, today=project.today(), timezone=project.timezone).rows
        table = Query(COPIES, lines=lines, copies=copies).table()
        rows, path = len(table), table.path.rename(out.with_suffix(".parquet"))
    source = Transactions(path=str(path), date="day", brand="brand", category="category")
    project = Project(transactions=source, brand=project.brand, as_of=project.as_of)
    upstream = dg.AssetSelection.assets("purchases").upstream()
    keys = upstream.resolve(build_definitions(project, out).resolve_asset_graph())
    materialize(project, out, [key.path[-1] for key in keys])
    return project, rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?")
    parser.add_argument("--times", type=int, default=10)
    options, results = parser.parse_args(), {}
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        original = load_project(options.project or write_demo("brand", Path(folder)))
        for copies in (1, options.times):
            project, rows = pool.submit(copied, original, copies, out := Path(folder) / str(copies)).result()
            results[f"x{copies}"] = {"lines": rows} | pool.submit(measure, project, out).result()
    table = pd.DataFrame(results)
    print(table.assign(ratio=table.iloc[:, -1] / table.iloc[:, 0]).to_string(float_format="{:,.1f}".format))


if __name__ == "__main__":
    main()
