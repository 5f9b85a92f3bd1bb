"""What must hold of the scores before they are published."""

from clv_assets.core.sql import Query
from clv_assets.core.store import Store
from clv_assets.forecasts.dates import HORIZONS


def scores_are_coherent(store: Store) -> list[str]:
    """Everyone is scored, forecasts grow with the horizon, and customers add up to the published totals."""
    if "customer_scores" not in (outputs := store["customer_scores"]):
        return []
    scores, totals = outputs.table("customer_scores"), outputs.df("forecast_totals").set_index("horizon_months")
    measures = [name for name in ("expected_purchases", "expected_revenue") if name in totals]
    rules = [f"p_purchase_{months}m <= expected_purchases_{months}m" for months in HORIZONS]
    for name in ["p_purchase", *measures]:
        rules += [f"0 <= {name}_1m", f"{name}_1m <= {name}_3m", f"{name}_3m <= {name}_12m"]
    sums = {f"{name}_{months}m": totals[name][months] for name in measures for months in HORIZONS}
    columns = [*(f'count(*) FILTER (NOT {rule}) AS "{rule}"' for rule in rules), *(f"sum({it}) AS {it}" for it in sums)]
    found = Query(f"SELECT {', '.join(columns)} FROM scores", scores=scores).row()
    problems = [f"{found[rule]:,} rows of customer_scores break the rule {rule}." for rule in rules if found[rule]]
    problems += [
        f"{name} adds up to {found[name]:,.2f} in customer_scores, but its total is {total:,.2f}."
        for name, total in sums.items()
        if not abs(found[name] - total) <= 1e-7 * total + 1e-9
    ]
    if len(scores) != (customers := len(store["rfm"].table("rfm"))):
        problems.append(f"customer_scores has {len(scores):,} rows for {customers:,} customers.")
    return problems
