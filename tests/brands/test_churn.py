from datetime import date

import numpy as np
import pandas as pd
import pytest

from clv_assets.brands import steps
from clv_assets.brands.backtests import backtest_churn, churn_scores
from clv_assets.brands.panel import segment_panel
from clv_assets.brands.transitions import TransitionModel, known_moves
from clv_assets.brands.visits import Visits, covariate_table
from clv_assets.core.sql import Query
from clv_assets.demos.brand import simulate_baskets

END = date(2025, 1, 1)


def monthly(who, goods):
    """A visit on the 10th of each month from January, but for dashes."""
    kinds = {"o": "ours", "r": "rival", "b": "bread"}
    return [(who, f"{month:02}-10", kinds[it]) for month, it in enumerate(goods, start=1) if it != "-"]


def by_customer(table):
    return table.df().set_index("customer_id").sort_index()


def test_only_months_of_shopping_count_towards_lapsing(shop):
    stories = {
        "ooooorr": ("active", True, True),
        "oooorbr": ("lapsed", False, True),
        "o---r-r": ("active", True, True),
        "oooo---": ("away", True, False),
        "orrr---": ("lapsed", False, False),
        "orrrrro": ("active", True, True),
    }
    outputs = steps.churn(*shop([row for story in [*stories, "rrrrrrr"] for row in monthly(story, story)], "08-01"))
    standing = by_customer(outputs["standing"])
    assert {story: tuple(standing.loc[story, ["status", "brand_alive", "shop_alive"]]) for story in stories} == stories
    assert standing.loc["rrrrrrr", "status"] == "never bought"
    assert set(by_customer(outputs["risks"]).index) == {"ooooorr", "o---r-r", "orrrrro"}


def test_a_purchase_in_the_unfinished_month_is_seen(shop):
    standing = by_customer(steps.churn(*shop(monthly("a", "orrrro"), "06-11"))["standing"])
    assert standing.loc["a", ["status", "months_without_brand"]].tolist() == ["active", 0]


def test_each_threshold_counts_those_who_came_back(shop):
    stories = ["orrorrrr", "orrrrrro", "oooooorr"]
    table = steps.churn(*shop([row for it in stories for row in monthly(it, it)], "09-01"))["brand_churn_thresholds"]
    columns = ["labelled", "came_back", "followed_3m", "came_back_3m"]
    assert table.set_index("months_without_brand").loc[[1, 2, 3, 4], columns].to_numpy().tolist() == [
        [4, 2, 3, 1],
        [4, 2, 2, 1],
        [2, 1, 1, 0],
        [2, 1, 1, 1],
    ]


def test_a_backtest_is_what_would_have_been_published_that_day(typed, baskets, coffee):
    brand, day = coffee.model_copy(update={"window_months": 3}), date(2024, 8, 1)
    backtest = backtest_churn(Visits.from_lines(typed(baskets), END, brand), brand)
    backtest = backtest[backtest["observation_end"].dt.date == day].set_index("customer_id")
    past = baskets[baskets["day"].dt.date < day].sample(frac=1, random_state=0)
    published = by_customer(steps.churn(Visits.from_lines(typed(past), day, brand), brand)["risks"])
    assert published.notna().all(axis=None)
    pd.testing.assert_frame_equal(backtest[published.columns], published, rtol=1e-9, atol=0)


def test_the_transition_model_on_overlapping_windows_knows_nothing_of_its_future(typed, baskets, coffee):
    brand, now = coffee.model_copy(update={"window_months": 3}), 5

    def forecast(as_of):
        panel = segment_panel(Visits.from_lines(typed(baskets), as_of, brand), brand)
        sample = panel.sample(now, 3)
        return TransitionModel.fit(known_moves(sample, now, 3), panel.visits.watched).predict(
            sample.query("period == @now")
        )

    pd.testing.assert_frame_equal(forecast(END), forecast(date(2024, 9, 1)), rtol=1e-9, atol=0)


def test_nobody_lapses_sooner_than_the_rule_allows(typed, baskets, coffee):
    brand = coffee.model_copy(update={"horizon_periods": 1})
    outputs = steps.churn(Visits.from_lines(typed(baskets), date(2024, 8, 1), brand), brand)
    risks = by_customer(outputs["risks"]).join(by_customer(outputs["standing"]))
    assert (risks["p_churn"] > 0).tolist() == (risks["months_without_brand"] == 2).tolist()


@pytest.fixture(scope="module")
def with_leavers(typed, coffee):
    """Households of one region, every tenth, take up a rival in a month of their own."""
    baskets = simulate_baskets(households=2000, months=12)
    number = baskets["customer_id"].str[1:].astype(int)
    gone = (number % 10 == 0) & (baskets["day"].dt.month > number // 10 % 9) & (baskets["brand"] == "Brand A")
    regions = pd.DataFrame({"customer_id": baskets["customer_id"], "segment": np.where(number % 10, "north", "south")})
    covariates = covariate_table(Query("SELECT DISTINCT * FROM regions", regions=regions).table(), ["segment"])
    visits = Visits.from_lines(
        typed(baskets.assign(brand=baskets["brand"].mask(gone, "Brand B"))), END, coffee, covariates
    )
    return visits, steps.churn(visits, coffee)


def test_cox_finds_the_planted_signal_and_covariate(with_leavers):
    effects = with_leavers[1]["brand_churn_cox"].parameters
    assert effects.loc["share of baskets with: Pod machines", "ci_low"] > 0
    assert effects.loc["covariate: segment = south", "ci_low"] > 0
    assert effects.loc["log_target_days_longer", "ci_high"] < 0


def test_the_regressions_beat_the_chain_and_are_near_the_true_rate(with_leavers):
    backtest = with_leavers[1]["brand_churn_backtest"].query("observation_end >= '2024-07-01'")
    losses = pd.DataFrame(
        [{name: it["log_loss"] for name, it in day.items()} for day in churn_scores(backtest).values()]
    )
    assert losses.mean().idxmax() == "brand_churn_markov"
    assert backtest["p_churn"].mean() == pytest.approx(backtest["lapsed"].mean(), rel=0.15)


def test_odds_against_staying_agree_with_the_forecast(with_leavers, coffee):
    panel = segment_panel(with_leavers[0], coffee)
    rows = known_moves(panel.sample(panel.last, 1), panel.last, 1)
    model = TransitionModel.fit(rows, panel.visits.watched)
    odds = model.odds_against_staying(rows).set_index(["from_segment", "to_segment", "term"])["log_odds"]
    loyal = rows.query("segment == 1")

    def log_odds(region):
        chances = model.predict(loyal.assign(**{"covariate: segment": region}))
        return np.log(chances["p_segment_3"] / chances["p_segment_1"]).mean()

    assert odds[1, 3, "intercept"] == pytest.approx(log_odds(loyal["covariate: segment"]))
    assert 0 < odds[1, 3, "covariate: segment = south"] == pytest.approx(log_odds("south") - log_odds("north"))
