"""The categories that set each segment's baskets apart."""

import numpy as np
import pandas as pd
from scipy import stats

from clv_assets.brands.panel import Panel
from clv_assets.brands.periods import calendar
from clv_assets.brands.visits import SQL
from clv_assets.core.settings.brand import Brand
from clv_assets.core.sql import RowQuery, Table

GROUPS = 50
FEWEST_EXPECTED = 20  # baskets; below this the t distribution is a poor guide


def basket_lift(lines: Table, panel: Panel, brand: Brand) -> pd.DataFrame:
    # Overlapping windows would count a basket twice.
    apart = panel.periods[(panel.last - panel.periods["period"]) % panel.steps_apart == 0]
    counts = RowQuery(SQL / "baskets.sql", lines=lines, panel=panel.rows, calendar=calendar(apart), groups=GROUPS).df()
    return lift_table(counts, leave_out=[*brand.categories, *brand.competing_categories])


def lift_table(counts: pd.DataFrame, leave_out: list[str]) -> pd.DataFrame:
    """From baskets by group of customers, segment and category. `leave_out` are those that define the segments."""
    totals = counts[counts["category"].isna()].set_index(["hand", "segment"])["baskets"].sort_index()
    named = counts[counts["category"].notna() & ~counts["category"].isin(leave_out)]
    having = (
        named.pivot(index=["hand", "segment"], columns="category", values="baskets").reindex(totals.index).fillna(0)
    )
    overall = having.sum() / totals.sum()
    excess = having - np.outer(totals, overall)
    by_group = excess.groupby("hand").sum()
    parts = []
    for segment, size in totals.groupby("segment").sum().items():
        seen, expected = having.xs(segment, level="segment").sum(), size * overall
        own = excess.xs(segment, level="segment").reindex(by_group.index, fill_value=0)
        # A score test: with no link between segment and category, each group's score has mean zero.
        scores = own - by_group * size / totals.sum()
        t = scores.mean() / scores.sem().where(lambda error: error > 1e-9)
        part = {
            "segment": segment,
            "baskets": seen.astype(int),
            "share_of_baskets": seen / size,
            "lift": seen / expected,
            "lift_for_basket_size": seen / expected * expected.sum() / (seen.sum() or np.nan),
            "p_value": pd.Series(2 * stats.t.sf(t.abs(), len(scores) - 1), t.index).where(expected >= FEWEST_EXPECTED),
        }
        parts.append(pd.DataFrame(part).reset_index())
    table = pd.concat(parts, ignore_index=True).assign(q_value=np.nan)
    tested = table["p_value"].notna()
    table.loc[tested, "q_value"] = stats.false_discovery_control(table.loc[tested, "p_value"].astype(float))
    return table
