"""The size of the customer base."""

from clv_assets.core.results import Results
from clv_assets.core.sections import Headline


def headlines(results: Results) -> list[Headline]:
    if not results.has("rfm"):
        return []
    query = "SELECT count(*), avg((frequency > 0)::INT), min(first_purchase), max(last_purchase) FROM rfm"
    customers, repeat_share, first, last = results.df(query).to_numpy()[0]
    detail = f"{repeat_share:.0%} have bought again; purchases from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
    label = "Buyers" if results.has("subscription_scores") else "Customers"
    return [Headline(label, f"{customers:,}", detail, order=60)]
