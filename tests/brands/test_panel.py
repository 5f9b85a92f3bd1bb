from datetime import date

import pandas as pd
import pytest
from pydantic import ValidationError

from clv_assets.brands.panel import segment_panel
from clv_assets.brands.periods import months_up_to
from clv_assets.brands.transitions import flows, transition_matrix
from clv_assets.brands.visits import Visits
from clv_assets.core.errors import InputError
from clv_assets.core.settings.brand import Brand


def segments(shopped):
    return segment_panel(*shopped).segments().df().sort_values(["customer_id", "period_start"]).set_index("customer_id")


def test_each_basket_gets_the_segment_of_the_table(shop):
    baskets = {
        "1": ["ours", "bread"],
        "2": ["ours", "rival"],
        "3": ["rival"],
        "3 with no brand": ["unbranded"],
        "4": ["ours", "juice"],
        "5": ["ours", "rival", "juice"],
        "6": ["rival", "juice"],
        "7 though the juice is ours": ["juice"],
    }
    rows = [(who, f"02-{day + 1:02}", goods) for who, basket in baskets.items() for day, goods in enumerate(basket)]
    found = segments(shop(rows, "03-01"))["segment"].drop("all")
    assert found.to_dict() == {who: int(who[0]) for who in baskets}


def test_customers_enter_with_the_category_and_absence_carries_their_segment(shop):
    rows = [("a", "01-05", "bread"), ("a", "02-29", "ours"), ("a", "05-01", "unknown"), ("b", "01-05", "bread")]
    found = segments(shop([*rows, ("a", "06-02", "rival")], "06-30")).drop("all")
    assert found.index.unique().tolist() == ["a"]
    assert found["period_start"].dt.month.tolist() == [2, 3, 4, 5]  # June is unfinished
    assert found["segment"].tolist() == [1, 1, 1, 7]
    assert found["observed"].tolist() == [True, False, False, True]


def test_absence_is_no_transition_but_the_return_is(shop):
    matrix = transition_matrix(flows(segment_panel(*shop([("a", "01-05", "ours"), ("a", "04-01", "rival")], "06-01"))))
    assert matrix.query("transitions > 0").to_dict("index") == {(1, 3): {"transitions": 1, "probability": 1}}


def test_refunds_are_not_purchases_and_free_goods_are(shop):
    rows = [
        *[
            ("cancelled", "02-01", "ours", 0.1),
            ("cancelled", "02-01", "ours", 0.2),
            ("cancelled", "02-01", "ours", -0.3),
        ],
        *[("cancelled", "02-01", "rival"), ("free", "02-01", "ours", 0)],
        *[("refunded", "01-01", "ours"), ("refunded", "02-01", "ours", -1)],
    ]
    found = segments(shop(rows, "03-01")).query("period_start.dt.month == 2").drop("all")
    assert found["segment"].to_dict() == {"cancelled": 3, "free": 1, "refunded": 1}
    assert not found.loc["refunded", "observed"]


def test_rolling_windows_step_and_leave_the_unfinished_one_out(shop):
    rows = [("a", "01-10", "ours"), ("a", "03-10", "rival"), ("a", "07-10", "bread"), ("a", "08-10", "ours")]
    found = segments(shop(rows, "09-15", window_months=3, step_months=2)).loc["a"]
    assert found["period_start"].dt.month.tolist() == [1, 3, 5]
    assert found["period_end"].dt.month.tolist() == [4, 6, 8]
    assert found["segment"].tolist() == [2, 3, 7]


def test_one_purchase_seen_through_overlapping_windows_is_not_staying(shop):
    rows = [("a", "03-10", "ours"), *(("a", f"{month:02}-01", "bread") for month in range(1, 9))]
    matrix = transition_matrix(flows(segment_panel(*shop(rows, "09-01", window_months=3))))
    assert matrix.query("transitions > 0")["transitions"].to_dict() == {(1, 7): 3}


def test_usage_tiers_are_thirds_by_spend_in_the_category(shop):
    rows = [(str(spend), "01-02", "rival", spend) for spend in range(4, 9)] + [("4", "01-02", "bread", 100)]
    tiers = segments(shop(rows, "03-01")).query("observed")["usage_tier"]
    assert tiers.to_dict() == {
        "all": "light",
        "4": "light",
        "5": "moderate",
        "6": "moderate",
        "7": "heavy",
        "8": "heavy",
    }


def test_a_rule_replaces_the_segments(shop):
    rule = "CASE WHEN target_spend > 2 * other_spend THEN 1 ELSE 2 END -- {mostly} ours"
    rows = [("a", "01-02", "ours", 9), ("a", "01-02", "rival"), ("a", "02-02", "rival")]
    assert segments(shop(rows, "04-01", segment_rule=rule)).loc["a", "segment"].tolist() == [1, 2, 2]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("target_dayz", "target_dayz"),
        ("1) AS x, (2", "one SQL expression"),
        ("sum(target_days)", "one SQL expression"),
        ("8", "gives 8"),
        ("1.5", "gives 1.5"),
        ("'loyal'", "gives loyal"),
        ("target_days > 0", "gives true"),
        ("CASE WHEN target_days = 0 THEN 1 END", 'gives NULL for customer "all" in the period from 2024-01-01'),
    ],
)
def test_a_bad_rule_is_named(shop, rule, message):
    with pytest.raises(InputError, match=f"(?s)brand.segment_rule.*{message}"):
        segments(shop([], "03-01", segment_rule=rule))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "fiz"}, 'brand.target.*"fiz".*closest names are "Fizz"'),
        ({"categories": "COLA"}, 'brand.categories.*closest names are "Cola"'),
        ({"competing_categories": "Juices"}, 'closest names are "Juice"'),
        ({"signal_categories": "Bred"}, 'closest names are "Bread"'),
        ({"target": "Mill"}, 'sold in none of brand.categories.*"Bread"'),
    ],
)
def test_a_name_that_is_not_in_the_data_lists_the_closest(shop, settings, message):
    with pytest.raises(InputError, match=message):
        shop([], "03-01", **settings)


def test_an_unmapped_brand_column_is_named(typed, baskets, coffee):
    with pytest.raises(InputError, match='Set brand = "COLUMN"'):
        Visits.from_lines(typed(baskets.head().drop(columns="brand")), date(2025, 1, 1), coffee)


def test_too_short_a_history_says_how_much_is_needed(shop):
    with pytest.raises(InputError, match="6 calendar months"):
        segments(shop([], "06-30", window_months=3))


@pytest.mark.parametrize("settings", [{"step_months": 2}, {"competing_categories": "Cola"}, {"target": []}])
def test_settings_that_contradict_are_refused(settings):
    with pytest.raises(ValidationError):
        Brand(**{"target": 103, "categories": "Cola"} | settings)


def test_months_counted_back_from_the_31st_leave_no_gap():
    months = months_up_to(date(2024, 1, 15), date(2024, 3, 31))
    edges = pd.to_datetime(["2023-12-31", "2024-01-31", "2024-02-29", "2024-03-31"])
    assert (months["period_start"].tolist(), months["period_end"].tolist()) == (list(edges[:-1]), list(edges[1:]))
