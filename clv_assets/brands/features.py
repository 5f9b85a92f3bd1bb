"""What is known of a customer at a period's end, as numbers for the regressions."""

import numpy as np
import pandas as pd

from clv_assets.brands.panel import SEGMENTS
from clv_assets.brands.visits import COVARIATE, slots

BASKET_SHARE = "share of baskets with: "
NEVER_DAYS = 730  # stands for the time since a purchase that has not happened


def features(rows: pd.DataFrame, watched: list[str]) -> pd.DataFrame:
    """`_recent` covers the last 3 periods and `_longer` the last 12. No column here looks ahead."""
    columns = {"segment": rows["segment"].astype(str), "away": (~rows["observed"]).astype(float)}
    for goods in ("shopping", "target", "other"):
        columns[f"log_days_since_{goods}"] = np.log(rows[f"days_since_{goods}"].astype(float).fillna(NEVER_DAYS) + 7)
    tenure = (rows["period"] - rows["entry"] + 1).clip(upper=12)
    # A newcomer's rates are shrunk by one period of nothing, so that one good month does not make a heavy buyer.
    shopped = rows["shopped_longer"] + 1
    columns["log_periods_known"] = np.log(tenure)
    columns["share_of_periods_shopped"] = rows["shopped_longer"] / (tenure + 1)
    for name in ("shopping_days", "target_days", "other_days", "competing_days"):
        columns[f"log_{name}"] = np.log1p(rows[name].astype(float))
        columns[f"log_{name}_recent"] = np.log1p(rows[f"{name}_recent"])
        columns[f"log_{name}_longer"] = np.log((rows[f"{name}_longer"] + 0.5) / shopped)
    for name in ("target_spend", "other_spend", "competing_spend", "total_spend"):
        columns[f"log_{name}_longer"] = np.log1p(rows[f"{name}_longer"] / shopped)
    for segment in SEGMENTS:
        columns[f"share_in_segment_{segment}"] = rows[f"segment_{segment}_longer"] / shopped
    for slot, category in zip(slots(watched), watched, strict=True):
        columns[BASKET_SHARE + category] = rows[f"{slot}_recent"] / (rows["shopping_days_recent"] + 1)
    return pd.DataFrame(columns).join(rows[[name for name in rows.columns if name.startswith(COVARIATE)]])
