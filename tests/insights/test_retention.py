from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from clv_assets.core.sql import Query
from clv_assets.insights.buyers import Buyers
from clv_assets.insights.columns import usable
from clv_assets.insights.drivers import drivers, lapse_tree
from clv_assets.insights.engagement import Engagement, backtest
from clv_assets.insights.study import Split, Study, choose_window
from clv_assets.insights.subscribers import study_by_date, study_by_tenure
from clv_assets.purchases.history import History


def stored(rows, columns, select="*"):
    return Query(f"SELECT {select} FROM frame", frame=pd.DataFrame(rows, columns=columns)).table()


def snapshot(seed, count=4000):
    """Recent buyers and visitors stay, complainers leave, and nothing else matters."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"idle_days": rng.integers(0, 365, count), "purchases": rng.integers(1, 20, count)})
    rows = rows.assign(**{"event:visit": rng.poisson(2, count), "event:complaint": rng.binomial(1, 0.2, count)})
    odds = 3 - 0.8 * np.log1p(rows["idle_days"]) + np.log1p(rows["event:visit"]) - 1.5 * rows["event:complaint"]
    return rows.assign(stayed=rng.random(count) < expit(odds))


@pytest.fixture(scope="module")
def study():
    return Study.of_dates({date(2024, month, 1): snapshot(month) for month in (10, 7, 4, 1)}, 3)


def test_a_snapshot_knows_only_the_days_before_it_and_its_outcome_only_the_window():
    lines = [("a", "2023-01-10", 50), ("a", "2023-09-30", 30), ("a", "2023-10-01", 99), ("b", "2023-02-01", 20)]
    lines += [("b", "2023-03-01", -5), ("b", "2024-01-01", 7), ("late", "2023-10-01", 10)]
    typed = stored(lines, ["customer_id", "d", "a"], "customer_id, d::DATE AS day, a::DECIMAL(28, 4) AS amount")
    visits = [("a", date(2023, month, 1), "it's a visit") for month in (6, 7, 9, 10)]
    events = stored(visits, ["customer_id", "day", "event"])
    buyers = Buyers(History.from_lines(typed, date(2024, 1, 1)), events, ["it's a visit"])
    rows = buyers.study(pd.DataFrame({"purchases": [2], "age_days": 9, "idle_days": 0})).latest()
    shown = ["idle_days", "purchases", "purchases_3m", "revenue_12m", "refunds_12m", "event:it's a visit", "stayed"]
    assert rows.set_index("customer_id")[shown].T.to_dict("list") == {
        "a": [0, 2, 1, 80, 0, 2, True],
        "b": [241, 1, 0, 15, 1, 0, False],
    }


@pytest.mark.parametrize(("years", "gap_days", "months"), [(2, 20, 3), (2, 150, 6), (6, 365, 12), (0.4, 20, 1)])
def test_the_window_suits_the_business_and_fits_the_history(years, gap_days, months):
    as_of = date(2024, 1, 1)
    assert choose_window(as_of - pd.Timedelta(days=365 * years), as_of, gap_days) == months


def test_every_held_out_date_learns_only_from_earlier_ones(study):
    splits = list(study.splits())
    assert len(splits) == 3
    assert all(split.train["observation_end"].max() < split.test["observation_end"].min() for split in splits)


def test_engagement_learns_which_events_count_for_and_against(study):
    model = Engagement.learn(study.recent())
    weights = model.weights.set_index("column")
    assert weights["points"].sum() == pytest.approx(100)
    assert weights.at["purchases", "points"] < 3
    assert weights.at["event:complaint", "full_points_at"] == weights.at["event:visit", "no_points_at"] == 0
    best_and_worst = {"idle_days": [0, 9999], "purchases": [999, 1], "event:visit": [99, 0], "event:complaint": [0, 9]}
    assert model.score(pd.DataFrame(best_and_worst)) == pytest.approx([100, 0])


def test_an_attribute_earns_points_by_its_most_telling_level():
    rng = np.random.default_rng(0)
    plan = rng.choice(["monthly", "yearly", "two years"], 2000)
    rows = pd.DataFrame({"attribute:plan": plan, "stayed": rng.random(2000) < np.where(plan == "monthly", 0.5, 0.9)})
    scores = Engagement.learn(rows).score(pd.DataFrame({"attribute:plan": ["monthly", "yearly"]}))
    assert list(scores) == [0, 100]


def test_there_is_no_engagement_score_where_nobody_lapses():
    assert Engagement.learn(snapshot(0).assign(stayed=True)) is None


def test_drivers_find_a_planted_effect_and_none_among_200_columns_of_noise():
    def rows(seed):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(3000, 200))).add_prefix("attribute:noise ")
        table["attribute:plan"] = plan = rng.choice(["basic", "plus", "trial"], 3000)
        table["stayed"] = rng.random(3000) < np.where(plan == "trial", 0.4, 0.7)
        # Recorded only for those who stayed, and so present exactly when the future was good.
        return table.assign(**{"attribute:survey": table["attribute:noise 0"].where(table["stayed"])})

    found = drivers(Split(None, rows(1), rows(2)))
    (clear,) = found[found["is_clear"]].itertuples()
    assert (clear.rank, clear.driver, clear.level) == (1, "plan", "trial")
    assert clear.ci_low < -0.3 < clear.ci_high


def test_a_pattern_that_held_only_in_training_is_no_driver():
    train = snapshot(0)
    assert not drivers(Split(None, train, train.assign(stayed=snapshot(1)["stayed"])))["is_clear"].any()


def test_the_tree_splits_where_lapsing_changes_and_shows_held_out_rates():
    train = pd.DataFrame({"idle_days": np.arange(1000) % 200, "purchases": np.arange(1000) % 7})
    test = train.assign(stayed=train["idle_days"] < 25)
    tree = lapse_tree(Split(None, train.assign(stayed=train["idle_days"] < 50), test), usable(train))
    assert tree[["rule", "customers", "lapse_rate"]].to_numpy().tolist() == [
        ["All customers", 1000, 0.875],
        ["Days since last purchase: under 50", 250, 0.5],
        ["Days since last purchase: 50 or more", 750, 1],
    ]


def test_undated_subscribers_give_their_true_yearly_retention():
    rng = np.random.default_rng(0)
    life, watched = rng.exponential(12 / -np.log(0.8), 40_000), rng.uniform(0, 72, 40_000)
    today = pd.DataFrame({"customer_id": "x", "tenure_months": np.minimum(life, watched), "churned": life < watched})
    assert study_by_tenure(today).rows["stayed"].mean() == pytest.approx(0.8, abs=0.005)


def test_dated_subscribers_count_only_while_subscribed():
    ends = {"stays": None, "leaves": "2023-11-15", "had left": "2023-09-01"}
    rows = [(name, pd.Timestamp("2022-10-01"), pd.Timestamp(end), bool(end), 0) for name, end in ends.items()]
    spells = stored(rows, ["customer_id", "start_date", "end_date", "churned", "entry_months"])
    latest = study_by_date(spells, date(2024, 1, 1), None, []).latest().set_index("customer_id")
    assert latest["stayed"].to_dict() == {"stays": True, "leaves": False}
    assert list(latest["tenure_months"].round()) == [12, 12]


def test_on_online_retail_engagement_beats_recency_and_retention_rises_by_decile(public_data):
    statement = """SELECT "Customer ID"::VARCHAR AS customer_id, InvoiceDate::DATE AS day,
        (Quantity * Price)::DECIMAL(28, 4) AS amount FROM read_parquet($file) WHERE "Customer ID" IS NOT NULL"""
    history = History.from_lines(Query(statement, file=str(public_data / "online_retail_ii.parquet")))
    by_date, deciles = backtest(Buyers(history).study(Buyers(history).on(history.as_of).df()))
    assert len(by_date) == 4
    assert (by_date["auc"] > by_date["recency_auc"]).all()
    assert list(deciles["decile"]) == list(range(1, 11))
    assert (deciles["retention"].diff().dropna() > 0).all()
