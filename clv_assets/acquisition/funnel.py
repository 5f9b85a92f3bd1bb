"""How many prospects reach each stage, and what becomes of those who buy."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from clv_assets.core.sql import Query

REPEAT, ADVOCACY = "repeat purchase", "advocacy"


def funnel_table(prospects: pd.DataFrame, stages: Sequence[str], customers: Query | None) -> pd.DataFrame:
    """`stage` is the number of the furthest one reached. `customers` has `customer_id` and whether they `came_back`."""
    rows = [
        (stage, stages[number - 1] if number else None, int((prospects["stage"] >= number).sum()))
        for number, stage in enumerate(stages)
    ]
    buyers = prospects[prospects["stage"] == len(stages) - 1]
    ids = buyers["customer_id" if "customer_id" in buyers else "prospect_id"].astype("string")
    if customers is not None:
        counts = Query(
            Path(__file__).parent / "sql" / "repeat_buyers.sql", buyers=ids.to_frame("customer_id"), customers=customers
        ).row()
        if counts["found"]:
            rows.append((REPEAT, stages[-1], counts["came_back"]))
    if "referred_by" in prospects:  # A customer can recommend us without having bought twice.
        referrers = set(prospects["referred_by"].dropna())
        rows.append((ADVOCACY, stages[-1], int((ids.isin(referrers) | buyers["prospect_id"].isin(referrers)).sum())))

    table = pd.DataFrame(rows, columns=["stage", "from_stage", "people"])
    before = table["from_stage"].map(dict(zip(stages, table["people"], strict=False)))
    return table.assign(
        position=range(1, len(table) + 1),
        conversion=table["people"] / before,
        drop_off=1 - table["people"] / before,
        share_of_all=table["people"] / len(prospects),
    )
