import numpy as np
import pandas as pd
import pytest

from clv_assets.insights.clusters import EVERYONE, Clusters, name_centres
from clv_assets.insights.rfm_segments import GRID, SEGMENTS, buyer_segments, fifths, subscriber_segments


def buyers(count=1000, seed=0):
    rng = np.random.default_rng(seed)
    purchases = np.where(rng.random(count) < 0.6, 1, rng.integers(2, 30, count))
    table = pd.DataFrame({"idle_days": rng.integers(0, 700, count), "purchases": purchases})
    return table.assign(net_revenue=purchases * 20.0, age_days=table["idle_days"] + 30 * (purchases - 1))


def planted(centres, each=150, seed=0):
    rng = np.random.default_rng(seed)
    points = np.repeat(centres, each, axis=0) * rng.lognormal(0, 0.12, (each * len(centres), 3))
    table = pd.DataFrame(points, columns=["idle_days", "purchases", "order_value"])
    return table.assign(truth=np.repeat(range(len(centres)), each)).sample(frac=1, random_state=seed)


def test_without_ties_scores_are_the_quintiles_of_pandas():
    values = pd.Series(np.random.default_rng(0).normal(size=500))
    assert list(fifths(values, values)) == list(pd.qcut(values, 5, labels=False) + 1)


def test_tied_customers_get_one_score_in_any_row_order():
    table = buyers()
    scores = buyer_segments(table, table)
    assert scores.groupby(table["purchases"])["frequency_score"].nunique().max() == 1
    shuffled = table.sample(frac=1, random_state=1)
    pd.testing.assert_frame_equal(buyer_segments(shuffled, shuffled).sort_index(), scores)


def test_a_base_in_which_all_are_equal_is_neither_champions_nor_lost():
    table = pd.DataFrame({"idle_days": 3, "age_days": 90, "purchases": 6, "net_revenue": 60.0}, range(50))
    assert set(buyer_segments(table, table)["rfm_segment"]) == {"Need attention"}


@pytest.mark.parametrize(
    ("idle_days", "purchases", "net_revenue", "segment"),
    [(1, 40, 800, "Champions"), (690, 40, 800, "Cannot lose"), (1, 1, 9000, "New"), (690, 1, 20, "Lost")],
)
def test_textbook_customers_land_in_their_segments(idle_days, purchases, net_revenue, segment):
    customer = pd.DataFrame([{"idle_days": idle_days, "purchases": purchases, "net_revenue": net_revenue}])
    assert buyer_segments(customer, buyers())["rfm_segment"][0] == segment


def test_nobody_is_lost_where_everybody_bought_this_month():
    table = buyers().assign(idle_days=np.arange(1000) % 30)
    assert not {"Lost", "Hibernating", "At risk", "Cannot lose"} & set(buyer_segments(table, table)["rfm_segment"])


def test_nobody_is_a_champion_where_nobody_has_bought_for_a_year():
    table = buyers()
    table[["idle_days", "age_days"]] += 400
    assert set(buyer_segments(table, table)["rfm_segment"]) <= {"Lost", "Hibernating", "At risk", "Cannot lose"}


def test_every_segment_of_the_grid_is_described():
    assert set(GRID.ravel()) == set(SEGMENTS)


def test_subscribers_are_segmented_by_risk_and_revenue():
    table = pd.DataFrame({"p_churn_12m": np.arange(100) / 100, "monthly_revenue": [10, 90] * 50, "tenure_months": 20})
    table = table.assign(churned=table.index == 50)
    segments = subscriber_segments(table, table)["rfm_segment"]
    assert list(segments[[0, 1, 50, 98, 99]]) == ["Loyal", "Champions", "Lost", "At risk", "Cannot lose"]


CENTRES = [(10, 40, 50), (400, 2, 50), (10, 2, 50), (400, 40, 50), (10, 40, 900)]


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_the_number_of_clusters_is_the_number_planted(count):
    table = planted(CENTRES[:count]).drop(columns=["order_value"] if count < 5 else [])
    found = Clusters.learn(table, table).assign(table)
    assert len(set(found)) == count == len(set(zip(found, table["truth"], strict=True)))


def test_a_cluster_keeps_its_name_on_other_customers_of_the_same_kinds():
    for seed in range(3):
        table = planted(CENTRES, seed=seed)
        names = pd.Series(Clusters.learn(table, table).assign(table), table["truth"]).groupby(level=0).first()
        assert list(names[[0, 1, 4]]) == [
            "Recent, frequent, small orders",
            "Quiet, occasional",
            "Recent, frequent, large orders",
        ]


def test_clusters_never_share_a_name():
    centres = pd.DataFrame({"tenure_months": [-2, -1, 0.5, 1, 2]})
    assert name_centres(centres).is_unique


@pytest.mark.parametrize("table", [buyers(20), pd.DataFrame({"idle_days": 1, "purchases": 2}, range(200))])
def test_too_few_or_identical_customers_make_one_cluster(table):
    assert set(Clusters.learn(table, table).assign(table)) == {EVERYONE}
