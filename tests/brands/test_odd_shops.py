"""Small and degenerate logs give sound tables, with no warning from a library."""

from datetime import date

import pandas as pd
import pytest

from clv_assets.brands import steps
from clv_assets.brands.baskets import basket_lift
from clv_assets.brands.panel import segment_panel
from clv_assets.brands.tables import TABLES
from clv_assets.brands.visits import Visits
from clv_assets.core.cache import Cache
from clv_assets.core.checks import faults
from clv_assets.core.settings.forecast import Forecast
from clv_assets.core.settings.value import Value
from clv_assets.core.sql import Query, Table

SHOPS = {
    "one customer": (lambda it: it[it["customer_id"] == it.query("brand == 'Brand A'")["customer_id"].iloc[0]], {}),
    "twenty customers": (lambda it: it[it["customer_id"] < "H000020"], {}),
    "one category": (lambda it: it[it["category"] == "Ground coffee"], {}),
    "one brand": (lambda it: it.assign(category="Ground coffee", brand="Brand A", amount=5), {}),
    "no amounts": (lambda it: it.assign(amount=None), {}),
    "a brand since withdrawn": (lambda it: it[(it["brand"] != "Brand A") | (it["day"].dt.month == 1)], {}),
    "a brand launched this month": (lambda it: it[(it["brand"] != "Brand A") | (it["day"].dt.month == 7)], {}),
    "a shop that closed": (lambda it: it[it["day"].dt.month == 1], {}),
    "one segment": (lambda it: it, {"segment_rule": "2"}),
    "churn after a month": (lambda it: it, {"churn_after_months": 1, "window_months": 2, "step_months": 2}),
    "churn after longer than the log": (lambda it: it, {"churn_after_months": 24}),
}


def stored(rows):
    if isinstance(rows, pd.DataFrame):
        rows = Query("FROM frame", frame=rows.reset_index() if any(rows.index.names) else rows)
    return rows if isinstance(rows, Table) else rows.table()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("change", "settings"), SHOPS.values(), ids=SHOPS)
def test_every_table_is_sound(typed, baskets, coffee, change, settings, tmp_path):
    brand = coffee.model_copy(update={"competing_categories": [], "signal_categories": [], **settings})
    lines = typed(change(baskets[baskets["customer_id"] < "H000200"]))
    visits = Visits.from_lines(lines, date(2024, 7, 20), brand)
    panel = segment_panel(visits, brand)
    made = steps.transitions(panel, brand) | steps.loyalty(panel, brand) | steps.churn(visits, brand)
    made |= steps.value(visits, stored(made["standing"]), brand, Value(), Forecast(), Cache(tmp_path))
    made |= {"brand_segments": panel.segments(), "brand_basket_lift": basket_lift(lines, panel, brand)}
    parts = {name: stored(made[name]) for name in ("loyalty", "standing", "risks", "worth")}
    made |= steps.scores("brand_mbg_nbd" in made, segments=made["brand_segments"], **parts)
    assert [fault for it in TABLES if it.name in made for fault in faults(stored(made[it.name]), it)] == []
    scores = made["brand_scores"].df()
    assert scores["p_churn"].notna().tolist() == (scores["status"] == "active").tolist()
