"""The forecast behind brand CLV, against what brands went on to sell."""

from datetime import date

import duckdb
import pandas as pd
import pytest

from clv_assets.brands.value import PLAIN, PUBLISHED, BrandDemand, backtest_value
from clv_assets.core.cache import Cache
from clv_assets.core.settings.forecast import Forecast
from clv_assets.purchases.history import History

MOST_BOUGHT = """
WITH lines AS (
    SELECT
        household_id::VARCHAR AS customer_id, transaction_timestamp AS day, sales_value AS amount,
        manufacturer_id || ' in ' || product_category AS brand
    FROM read_parquet($folder || '/transactions.parquet')
    JOIN read_parquet($folder || '/products.parquet') USING (product_id)
    WHERE sales_value > 0 AND product_category NOT LIKE 'COUPON%'
)
FROM lines WHERE brand IN (SELECT brand FROM lines GROUP BY brand ORDER BY count(*) DESC LIMIT 8)
"""


@pytest.mark.slow
def test_the_grocers_most_bought_brands_are_forecast_without_the_plain_models_bias(public_data, typed, tmp_path):
    errors = []
    for _, lines in (
        duckdb.execute(MOST_BOUGHT, {"folder": str(public_data / "complete_journey")}).df().groupby("brand")
    ):
        history = History.from_lines(typed(lines), date(2018, 1, 1))
        scores = backtest_value(history, BrandDemand(history, Forecast(), Cache(tmp_path)))
        errors += [{model: it["revenue_total_error"] for model, it in day.items()} for day in scores.values()]
    errors = pd.DataFrame(errors)
    print(errors.mean(), errors.abs().mean())  # With -s, the figures of docs/brands.md.
    assert abs(errors[PUBLISHED].mean()) < 0.04 < errors[PLAIN].mean()
    assert errors[PUBLISHED].abs().mean() < errors[PLAIN].abs().mean()
