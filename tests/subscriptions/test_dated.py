"""Simulated contracts whose true hazard is known."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.settings.value import Value
from clv_assets.demos.subscribers import simulate_subscribers
from clv_assets.models.subscriptions import kaplan_meier
from clv_assets.models.value import discount_factors
from clv_assets.subscriptions.backtests import backtest, models_for
from clv_assets.subscriptions.drivers import PUBLISHED, classifier_fits, survival_fits
from clv_assets.subscriptions.scores import retention_gain
from clv_assets.subscriptions.summary import summarize
from clv_assets.subscriptions.tenure import active_rows, months_between

TODAY = pd.Timestamp("2024-07-01")


def contracts(size=12_000, stay=0.95, step=1, days=1460, at_any_time=False, seed=0):
    """`stay` is the chance of lasting one more period of `step` months."""
    rng = np.random.default_rng(seed)
    start = pd.Series(TODAY - pd.to_timedelta(rng.integers(1, days, size), "D"))
    life = np.minimum(rng.exponential(-1 / np.log(stay), size), 100 / step)
    end = start + pd.to_timedelta(np.round(life * 30.4375), "D")
    for periods in [] if at_any_time else np.unique(np.ceil(life)):
        end[np.ceil(life) == periods] = start + pd.DateOffset(months=int(periods) * step)
    table = {
        "start_date": start,
        "end_date": end.where(end < TODAY),
        "monthly_revenue": 10,
        "interval": f"{step} months",
    }
    return pd.DataFrame(table).rename(lambda number: f"{seed}-{number}").rename_axis("customer_id").reset_index()


def test_renewal_days_are_whole_months():
    starts, ends = ["2024-01-31", "2024-01-31", "2023-03-15"], ["2024-02-29", "2024-03-31", "2024-03-15"]
    assert months_between(starts, ends).tolist() == [1, 2, 12]


@pytest.mark.parametrize("at_any_time", [False, True])
def test_value_matches_the_geometric_series(subscribe, scored, at_any_time):
    scores, by_month = scored(subscribe(contracts(at_any_time=at_any_time)).base, margin=0.5)
    active = scores[~scores["churned"]]
    assert active["p_churn_1m"].mean() == pytest.approx(0.05, rel=0.04)
    assert active["p_churn_12m"].mean() == pytest.approx(1 - 0.95**12, rel=0.03)
    assert active["expected_remaining_months"].mean() == pytest.approx(19.5, rel=0.05)
    discount = discount_factors(36, 0.1)
    assert active["clv"].mean() == pytest.approx(5 * 0.95 ** (np.arange(36) + 0.5) @ discount, rel=0.03)
    assert active["clv"].sum() == pytest.approx(0.5 * by_month["expected_revenue"] @ discount)
    retained = 5 * 0.95 ** np.maximum(np.arange(36) - 11.5, 0) @ discount
    assert active["value_at_risk"].mean() == pytest.approx(retained * (1 - 0.95**12), rel=0.04)
    assert by_month["new_subscriber_revenue"][[1, 13]].tolist() == pytest.approx([10, 10 * 0.95**12], rel=0.04)


def test_monthly_and_yearly_plans_each_get_their_own_retention(subscribe, scored):
    scores, _ = scored(subscribe(pd.concat([contracts(5000), contracts(5000, 0.7, 12, seed=1)])).base)
    yearly = scores[~scores["churned"] & (scores["billing_months"] == 12)]
    assert scores.groupby("billing_months")["p_churn_12m"].mean().tolist() == pytest.approx([0.46, 0.3], rel=0.05)
    assert ((yearly["p_churn_1m"] > 0) == (-yearly["tenure_months"] % 12 < 1)).all()


def test_those_who_joined_before_the_data_begins_do_not_flatter_retention(subscribe):
    whole = contracts()
    run = subscribe(whole[~(whole["end_date"] < "2023-01-01")])
    assert "Nobody in the data left before 2023-01-01" in run.said
    assert kaplan_meier(run.base.spells)["survival"][[12, 36]].tolist() == pytest.approx([0.95**12, 0.95**36], abs=0.02)
    assert "Nobody in the data left" not in subscribe(whole).said


def test_ends_that_are_only_scheduled_do_not_move_as_of(subscribe):
    table = contracts(3000)
    leaving = table.index[table["end_date"].isna()][:30]
    table.loc[leaving, "end_date"] = TODAY + pd.to_timedelta(np.arange(30) * 10, "D")
    run = subscribe(table)
    assert run.contracts.as_of == TODAY.date()
    assert run.base.subscribers["ends_in_months"].count() == 30
    closed = subscribe(contracts(3000).query("start_date < '2023-01-01'"))
    assert (TODAY.date() - closed.contracts.as_of).days < 5


def test_a_point_of_retention_is_worth_what_the_series_says(subscribe):
    base, value = subscribe(contracts(6000)).base, Value()
    worth = [kept ** ((np.arange(36) + 0.5) / 12) @ discount_factors(36, 0.1) for kept in (0.95**12, 0.95**12 + 0.05)]
    gain = retention_gain(survival_fits(base)[PUBLISHED].model, base.subscribers, value, 5)
    assert gain == pytest.approx(worth[1] / worth[0] - 1, rel=0.05)


def test_settings_that_diverge_are_an_input_error(subscribe, scored):
    base, value = subscribe(contracts(1000, 0.995)).base, Value(annual_margin_growth=0.3)
    with pytest.raises(InputError, match=r"diverges.*\[value\]"):
        summarize(None, base.subscribers, scored(base)[0], kaplan_meier(base.spells), value)


def test_backtests_beat_the_naive_rate_and_count_what_happened(subscribe):
    table = simulate_subscribers(4000, months=10)
    run = subscribe(table)
    assert run.base.left_out["churn_reason"] == "it gives away the outcome"
    tables = backtest(run.contracts, run.base)
    losses = tables["backtest_metrics"].query("metric == 'log_loss'").groupby("model")["value"].mean()
    assert losses.idxmin() == PUBLISHED
    totals = tables["subscription_backtests"].query("model == @PUBLISHED and horizon_months == 3")
    assert totals["expected_revenue"].sum() == pytest.approx(totals["actual_revenue"].sum(), rel=0.02)
    there = table[(table["start_date"] < "1998-03-01") & ~(table["end_date"] < "1998-03-01")]
    march = totals.set_index("observation_end").loc["1998-03-01"]
    assert (march["subscribers"], march["actual_leavers"]) == (len(there), (there["end_date"] < "1998-06-01").sum())


def test_later_rows_and_row_order_change_no_earlier_forecast(subscribe):
    table, day = simulate_subscribers(1500), date(1997, 10, 1)
    then = table[table["start_date"] < str(day)].sample(frac=1, random_state=0)
    then["end_date"] = then["end_date"].where(then["end_date"] < str(day))
    known = [subscribe(it).contracts.spells(day, 1000)[0] for it in (table, then)]
    first, second = (models_for(it, ["plan", "channel"])[PUBLISHED].predict(active_rows(it)) for it in known)
    pd.testing.assert_frame_equal(first, second, rtol=1e-9)


def test_reasons_name_the_true_drivers(subscribe, scored):
    base = subscribe(simulate_subscribers()).base
    reasons = scored(base)[0]["risk_reasons"].dropna()
    channel = base.subscribers["channel"][reasons.index]
    assert reasons[channel == "Social"].str.contains("channel is Social").all()
    assert not reasons[channel == "Referral"].str.contains("channel").any()


def test_the_exact_tenure_does_not_tell_classifiers_who_left(subscribe):
    base = subscribe(pd.concat([contracts(500), contracts(500, 0.6, 12, seed=1)])).base
    auc = classifier_fits(base)["subscription_classifiers"]["auc"]
    # With constant hazards there is little to learn, and nothing that a line would miss.
    assert auc["boosted_trees"] < auc["logistic"] + 0.08 < 0.8
