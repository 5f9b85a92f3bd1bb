"""The Complete Journey data, against counts and log losses that were computed independently."""

from datetime import date

import duckdb
import pytest

from clv_assets.brands.panel import segment_panel
from clv_assets.brands.transitions import compare, flows, known_moves, transition_matrix
from clv_assets.brands.visits import Visits
from clv_assets.core.settings.brand import Brand

LINES = """
SELECT
    household_id::VARCHAR AS customer_id, transaction_timestamp AS day, sales_value AS amount,
    manufacturer_id::VARCHAR AS brand, product_category AS category
FROM read_parquet($folder || '/transactions.parquet') LEFT JOIN read_parquet($folder || '/products.parquet')
USING (product_id)
WHERE sales_value > 0
"""


@pytest.fixture(scope="module")
def panel(public_data, typed):
    lines = duckdb.execute(LINES, {"folder": str(public_data / "complete_journey")}).df()
    brand = Brand(
        target="103", categories="SOFT DRINKS", competing_categories=["CANNED JUICES", "REFRGRATD JUICES/DRNKS"]
    )
    return segment_panel(Visits.from_lines(typed(lines), date(2018, 1, 1), brand), brand)


def test_households_and_segments_match_the_independent_counts(panel):
    segments = panel.segments().df()
    assert (segments["customer_id"].nunique(), segments["observed"].sum()) == (2362, 22_672)
    june = segments.query("period_start.dt.month == 6")
    assert june.query("observed")["segment"].value_counts().sort_index().tolist() == [87, 122, 276, 82, 281, 358, 719]
    assert (~june["observed"]).sum() == 262
    assert transition_matrix(flows(panel))["transitions"].sum() == 22_672 - 2362


def test_the_logit_beats_the_markov_chain_on_october_to_december(panel):
    september, sample = 8, panel.sample(panel.last, 1)
    test = sample[sample["period"].between(september, september + 2)]
    assert (len(test), test["next_segment"].count()) == (6966, 5947)
    logit, markov = compare(known_moves(sample, september, 1), test, panel.visits.watched).values()
    assert markov == pytest.approx({"log_loss": 1.4007, "log_loss_observed": 1.5153}, abs=1e-4)
    assert logit["log_loss"] <= 1.28
    assert logit["log_loss_observed"] <= 1.5153 - (1.4007 - 1.28)
