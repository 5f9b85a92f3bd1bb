"""The real inputs, store, tracking and release around one plain model, so that whole runs take a second or two.

As a script, it is the `clv` command on that graph.
"""

from dataclasses import replace

import dagster as dg
import pandas as pd
import pytest

from clv_assets import definitions
from clv_assets.cli import app
from clv_assets.core.domain import Domain, Returned
from clv_assets.core.fits import Fit
from clv_assets.core.sections import Headline
from clv_assets.core.tables import CUSTOMER_ID, TableDef, number, probability
from clv_assets.demos.orders import simulate_orders
from clv_assets.models import BetaGeoNBD


@dg.asset
def customer_scores(rfm: pd.DataFrame) -> Returned:
    rfm = rfm.set_index("customer_id")
    model = BetaGeoNBD().fit(rfm)
    scores = pd.DataFrame({"p_alive": model.p_alive(rfm)})
    for months in (1, 3, 12):
        scores[f"expected_purchases_{months}m"] = model.expected_purchases(rfm, days=30.44 * months)
        scores[f"expected_revenue_{months}m"] = scores[f"expected_purchases_{months}m"] * rfm.mean_purchase_value
    return {"customer_scores": scores, "bg_nbd": Fit(model, rfm, model.summary(), champion=True)}


SCORES = TableDef(
    "customer_scores",
    "Scores.",
    ("customer_id",),
    {"customer_id": CUSTOMER_ID, "p_alive": probability("Alive."), "expected_purchases_1m": number("Purchases.")},
)
SCORING = Domain(lambda project: [customer_scores], [SCORES])
NAMING_THE_RUN = replace(
    SCORING, headlines=lambda results: [Headline("Run", results.value("SELECT arg_max(run_id, finished_at) FROM runs"))]
)
DOMAINS = (definitions.PURCHASES, NAMING_THE_RUN, definitions.OPERATIONS)


def simulated_orders(customers=400, seed=0):
    return simulate_orders(customers, seed).read_pandas(date_as_object=False).round({"amount": 2})


@pytest.fixture
def small_graph(monkeypatch):
    monkeypatch.setattr(definitions, "DOMAINS", DOMAINS)


if __name__ == "__main__":
    definitions.DOMAINS = DOMAINS
    app()
