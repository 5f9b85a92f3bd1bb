"""Time each command and the library on simulated businesses of unusual shapes, against an ordinary one.

python benchmarks/shapes.py [SHAPE ...] [--keep FOLDER]
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import CLV, cost

from clv_assets import models, summarize

LAST_DAY = pd.Timestamp("2025-12-31")
# Customers, years, purchases a year while active, mean years active, and attributes.
SHAPES = {
    "tiny": (200, 1, 6, 2, 0),
    "ordinary": (30_000, 3, 8, 1.5, 0),
    "few_heavy_buyers": (300, 3, 900, 20, 0),
    "many_one_time_buyers": (500_000, 3, 0.06, 1, 0),
    "ten_years": (30_000, 10, 5, 3, 0),
    "wide_attributes": (30_000, 3, 8, 1.5, 400),
}


def write_project(folder: Path, customers: int, years: int, rate: float, life: float, attributes: int) -> Path:
    rng, days = np.random.default_rng(0), years * 365
    age = rng.uniform(0, days, customers)
    active = np.minimum(rng.exponential(life * 365, customers), age)
    repeats = rng.poisson(active / 365 * rng.gamma(1.5, rate / 1.5, customers))
    buyer = np.concat([np.arange(customers), np.repeat(np.arange(customers), repeats)])
    ago = age[buyer] - active[buyer] * rng.random(len(buyer)) * (np.arange(len(buyer)) >= customers)
    amount = rng.lognormal(rng.normal(3.5, 0.5, customers)[buyer], 0.4).round(2)
    log = pd.DataFrame({"customer_id": buyer + 1, "date": LAST_DAY - pd.to_timedelta(ago.astype(int), "D")})
    folder.mkdir(parents=True)
    log.assign(amount=amount).sort_values("date").to_csv(folder / "orders.csv", index=False)
    text = '[transactions]\npath = "orders.csv"\n'
    if attributes:
        numbers = {f"score_{it}": rng.normal(size=customers).round(3) for it in range(attributes // 2)}
        kinds = {f"kind_{it}": rng.choice(list("abcdef"), customers) for it in range(attributes // 2)}
        pd.DataFrame({"customer_id": range(1, customers + 1), **numbers, **kinds}).to_csv(
            folder / "customers.csv", index=False
        )
        text += '[customers]\npath = "customers.csv"\ncovariates = ["score_0", "score_1", "kind_0"]\n'
    (project := folder / "project.toml").write_text(text)
    return project


def commands(project: Path) -> dict[str, float]:
    out = "--out", project.with_name("out")
    run = cost(CLV, "run", project, *out)
    others = {
        "clv sql": ("sql", "SELECT sum(clv) FROM customer_scores"),
        "clv customer": ("customer", 7),
        "clv export": ("export", "at-risk", "--to", project.with_name("at_risk.csv")),
    }
    seconds = {name: cost(CLV, *arguments, *out).seconds for name, arguments in others.items()}
    return {"clv run": run.seconds, "its GB": run.gigabytes, **seconds}


def library(log: Path) -> dict[str, float]:
    seconds = {}

    def timed(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        start, result = time.perf_counter(), function(*arguments)
        seconds[name] = time.perf_counter() - start
        return result

    rfm = timed("summarize", lambda: summarize(log, gaps=True))
    spend = timed("gamma_gamma fit", models.GammaGamma().fit, rfm)
    for kind in (models.BetaGeoNBD, models.ModifiedBetaGeoNBD, models.ModifiedBetaGeoCNBD, models.ParetoNBD):
        model = timed(f"{kind.name} fit", kind().fit, rfm)
        timed(f"{kind.name} predict", model.predict, rfm)
        timed(f"{kind.name} distribution", model.purchase_distribution, rfm, 90)
        timed(f"{kind.name} CLV", models.lifetime_value, model, spend, rfm)
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--keep", type=Path, help="write the logs and results here")
    options, times = parser.parse_args(), {}
    warnings.simplefilter("ignore", models.ModelWarning)
    with tempfile.TemporaryDirectory() as scratch:
        for shape in options.shapes:
            project = write_project(Path(options.keep or scratch, shape), *SHAPES[shape])
            times[shape] = commands(project) | library(project.with_name("orders.csv"))
            print(f"{shape}: clv run took {times[shape]['clv run']:.0f} s", flush=True)
    table = pd.DataFrame(times)
    if "ordinary" in table:
        table.loc["clv run, over ordinary"] = table.loc["clv run"] / table.at["clv run", "ordinary"]
    print(table.round(2).to_string())
