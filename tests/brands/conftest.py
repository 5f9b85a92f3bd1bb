from datetime import date

import pandas as pd
import pytest

from clv_assets.brands.visits import Visits
from clv_assets.core.settings.brand import Brand
from clv_assets.core.sql import Query
from clv_assets.demos.brand import simulate_baskets

GOODS = {
    "ours": ("Cola", "Fizz"),
    "rival": ("Cola", "Pop"),
    "unbranded": ("Cola", None),
    "juice": ("Juice", "Fizz"),
    "bread": ("Bread", "Mill"),
    "unknown": (None, None),
}
TYPED = "SELECT * REPLACE (day::DATE AS day, amount::DECIMAL(18, 4) AS amount) FROM given"


@pytest.fixture(scope="session")
def typed():
    return lambda lines: Query(TYPED, given=lines).table()


@pytest.fixture(scope="session")
def shop(typed):
    """Visits and settings from (customer, day in 2024, goods, amount or 1), after one who buys it all in January."""

    def shop(rows, as_of, **settings):
        rows = [*(("all", "01-01", goods) for goods in GOODS), *rows]
        lines = [(who, f"2024-{day}", *GOODS[goods], *(amount or [1])) for who, day, goods, *amount in rows]
        lines = pd.DataFrame(lines, columns=["customer_id", "day", "category", "brand", "amount"])
        brand = Brand(**{"target": "Fizz", "categories": "Cola", "competing_categories": "Juice"} | settings)
        return Visits.from_lines(typed(lines), date.fromisoformat(f"2024-{as_of}"), brand), brand

    return shop


@pytest.fixture(scope="session")
def coffee():
    return Brand(
        target="Brand A", categories="Ground coffee", competing_categories="Tea", signal_categories="Pod machines"
    )


@pytest.fixture(scope="session")
def baskets():
    """2024, simulated."""
    return simulate_baskets(households=500, months=12)
