"""Whether a run continues what its folder holds: the same business, and not much less of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clv_assets.core.releases import Releases
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.core.store import Outputs, Store

SQL = Path(__file__).parent / "sql"
# Corrections and erasures change some rows. Two businesses with ids from 1 upwards share some by chance.
SHARED_BY_ONE_BUSINESS = 0.6
DAYS_LOST_BY_CORRECTIONS = 7
_TO_INSIST = "If that is intended, run once with --replace (in Dagster, set `replace` in the config of `continuity`)."


def compare(inputs: Mapping[str, Outputs], store: Store, *, replace: bool) -> dict[str, Any]:
    """What the next run will compare with (`kept_*`), and how this one compares with the last release."""
    releases = Releases(store.out)
    dated_rows = _dated_rows(inputs)
    sizes = _sizes(inputs)
    sizes["last_day"] = pd.NaT if dated_rows is None else _last_day(dated_rows)
    sizes["is_demo"] = store.project.reads_only_from(store.out / "demos")
    tables: dict[str, Any] = {"kept_sizes": sizes}
    if dated_rows is not None:
        tables["kept_sample"] = RowQuery(SQL / "sample.sql", given=dated_rows)

    continues, faults = True, []
    if stored := releases.history("kept_sizes"):
        before = stored.df()
        # Half an export holds half of the sample.
        expected = SHARED_BY_ONE_BUSINESS * np.clip(sizes["rows"].max() / before["rows"].max(), 0.4, 1)
        continues = _shared(releases.history("kept_sample"), dated_rows) >= expected
        if not (replace or before["is_demo"].any()):
            faults = _losses(before, sizes, store.project.checks.max_shrink) if continues else [_other(store.out)]
    verdict = {"continues": continues, "keep_last_release": not continues and replace, "faults": "\n".join(faults)}
    return tables | {"continuity": pd.DataFrame([verdict])}


def _dated_rows(inputs: Mapping[str, Outputs]) -> Table | Query | None:
    """Ids with a date, since ids alone would not tell two businesses apart."""
    if "transactions" in inputs:
        return inputs["transactions"].table("lines")
    if "subscribers" in inputs:
        subscribers = inputs["subscribers"].table("subscribers")
        day = "start_date" if "start_date" in subscribers.columns else "NULL"
        return Query(f"SELECT customer_id, {day}::DATE AS day FROM subscribers", subscribers=subscribers).table()
    return None


def _sizes(inputs: Mapping[str, Outputs]) -> pd.DataFrame:
    names = ("line_summary", "input_summary")
    stored = [outputs.df(name) for outputs in inputs.values() for name in names if name in outputs]
    summary = pd.concat(table[["input", "status", "rows"]] for table in stored)
    return summary[summary["status"] == "accepted"].groupby("input", as_index=False)["rows"].sum()


def _last_day(rows: Table | Query) -> Any:
    return pd.Timestamp(RowQuery("SELECT max(day) AS day FROM given", given=rows).row()["day"])


def _shared(sample: Table | None, rows: Table | Query | None) -> float:
    """The share of the last release's sample that is in the input."""
    if sample is None or rows is None:
        return float(sample is None and rows is None)
    counts = RowQuery(SQL / "overlap.sql", sampled=sample, given=rows).row()
    return counts["found"] / max(counts["comparable"], 1)


def _other(out: Path) -> str:
    return (
        f"{out} holds the results of another business: its customers and their dates are not in this input.\n"
        f"Choose another --out. {_TO_INSIST} The old results then stay under {out / 'releases'}."
    )


def _losses(before: pd.DataFrame, now: pd.DataFrame, max_shrink: float) -> list[str]:
    both = before.merge(now, on="input", suffixes=("_before", ""))
    losses = [
        f"[{it.input}] has {it.rows:,} usable rows, and had {it.rows_before:,} in the last run."
        for it in both.itertuples()
        if it.rows < (1 - max_shrink) * it.rows_before
    ]
    ended, ends = pd.Timestamp(before["last_day"].max()), pd.Timestamp(now["last_day"].max())
    if max_shrink < 1 and pd.notna(ended - ends) and (ended - ends).days > DAYS_LOST_BY_CORRECTIONS:
        losses.append(f"The input ends on {ends:%Y-%m-%d}, and ended on {ended:%Y-%m-%d} in the last run.")
    return [*losses, f"The export may have been cut short. {_TO_INSIST}"] if losses else []


def input_continues_the_last_run(store: Store) -> list[str]:
    """The input is the same business's as the published results, and has not shrunk sharply."""
    return store["continuity"].row("continuity")["faults"].splitlines()
