"""Fixed-interval payers inside simulated and public logs."""

from datetime import date, timedelta
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from clv_assets.core.project import load_project
from clv_assets.core.results import Results, open_database
from clv_assets.core.sql import Query
from clv_assets.purchases.recurring import day_after_last_sale, recurring_payments
from clv_assets.runner import materialize
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.contracts import Contracts
from clv_assets.subscriptions.earnings import Earnings, revenue_changes

AS_OF = date(2024, 7, 1)
FIRST = pd.Timestamp("2022-07-01")


def donors(size=600, amounts=(5, 10, 20), jitter=0, step=None, seed=0):
    """Each gives one amount every month, and stops with a chance of 5% a month."""
    rng, step, rows = np.random.default_rng(seed), step or pd.DateOffset(months=1), []
    for number in range(size):
        start, amount = FIRST + timedelta(int(rng.integers(-200, 730))), rng.choice(amounts)
        for month in range(min(rng.geometric(0.05), 40)):
            rows.append((f"donor {number}", start + step * month + timedelta(int(rng.integers(jitter + 1))), amount))
    return pd.DataFrame(rows, columns=["customer_id", "day", "amount"]).assign(recurring=True)


def gifts(size=3000, amounts=(5, 10, 20, 50), seed=1):
    rng = np.random.default_rng(seed)
    days = FIRST + pd.to_timedelta(rng.integers(0, 730, size), "D")
    givers = [f"giver {number}" for number in rng.integers(0, size // 4, size)]
    return pd.DataFrame({"customer_id": givers, "day": days, "amount": rng.choice(amounts, size), "recurring": False})


def found(*logs, as_of=AS_OF):
    log = pd.concat(logs).query("day >= @FIRST")
    lines = Query("SELECT customer_id, day::DATE AS day, amount::DECIMAL(18, 4) AS amount FROM log", log=log).table()
    return recurring_payments(lines, as_of)


def base_of(payments):
    return Base.screened(Contracts(AS_OF, payments=payments).spells(AS_OF)[0])


@pytest.mark.parametrize("jitter", [0, 3])
def test_donors_are_told_from_one_off_givers_and_their_churn_is_right(scored, jitter):
    log = donors(1500, jitter=jitter).query("day >= @FIRST and day < '2024-07-01'")
    scores, _ = scored(base_of(found(log, gifts())))
    payments = log.groupby("customer_id")["day"].agg(["size", "max"])
    assert set(payments.index[payments["size"] >= 3]) <= set(scores.index)
    assert scores.index.str.startswith("giver").mean() < 0.005
    last_paid = payments["max"].reindex(scores.index)
    assert (scores.loc[last_paid < "2024-05-24", "clv"] == 0).all()
    assert not scores.loc[last_paid >= "2024-06-01", "churned"].any()
    assert scores["p_churn_12m"].mean() == pytest.approx(1 - 0.95**12, abs=0.04)


def test_past_revenue_begins_once_the_older_payers_have_all_been_seen():
    log = donors()
    contracts = Contracts(AS_OF, payments=found(log))
    changes = revenue_changes(contracts.on(AS_OF).table(), contracts.spells(AS_OF)[0], AS_OF)
    first = Earnings.of(changes, AS_OF).history().iloc[0]
    # In the log's first month they seem to join, and to earn nothing until their day of payment.
    paid = log[log["day"].dt.to_period("M") == first["month"].to_period("M")]
    assert first["month"] == pd.Timestamp("2022-08-01")
    assert first["revenue"] == pytest.approx(paid["amount"].sum(), rel=0.1)


def test_a_donors_other_gifts_stay_purchases():
    log = donors(200)
    extra = log.sample(100, random_state=0).assign(amount=100, day=lambda it: it["day"] + timedelta(11))
    assert found(log, extra).df()["amount"].max() == 20


def test_where_a_price_is_paid_only_on_a_plan_the_first_payment_counts():
    log = donors(amounts=[29.99]).query("day >= @FIRST and day < '2024-07-01'")
    payments = found(log, gifts()).df()
    assert len(payments) == len(log)


def test_where_everybody_is_on_a_plan_the_first_payment_counts_at_any_price():
    log = donors(300, amounts=np.arange(500, 5000) / 100).query("day >= @FIRST and day < '2024-07-01'")
    assert len(found(log)) == len(log)


@pytest.mark.slow
@pytest.mark.parametrize("one_off_gifts", [0, 1500])
def test_a_run_values_payers_as_subscribers_and_counts_no_money_twice(tmp_path, one_off_gifts):
    log = pd.concat([donors(400), gifts().head(one_off_gifts)]).query("'2023-11-01' <= day < '2024-07-01'")
    log.drop(columns="recurring").to_csv(tmp_path / "gifts.csv", index=False)
    materialize(load_project(tmp_path / "gifts.csv"), tmp_path / "out")
    with open_database(tmp_path / "out") as database:
        results = Results(database, None)
        money = [
            results.value(f"SELECT coalesce(sum(amount), 0)::INT FROM {it}")
            for it in ("purchases", "recurring_payments")
        ]
        assert sum(money) == log["amount"].sum()
        assert money[1] == pytest.approx(log.query("recurring")["amount"].sum(), rel=0.08)
        assert results.has("customer_scores") == bool(one_off_gifts)
        scored = ["subscription_scores", *["customer_scores"] * bool(one_off_gifts)]
        worth = sum(results.value(f"SELECT sum(clv) FROM {it}") for it in scored)
        assert results.value("SELECT value FROM customer_equity WHERE component = 'existing'") == pytest.approx(worth)
        assert results.has("subscription_backtests")


def test_a_new_price_or_a_skipped_month_is_no_churn():
    days = pd.date_range("2023-07-10", periods=12, freq=pd.DateOffset(months=1))
    raised = pd.DataFrame({"customer_id": "raised", "day": days, "amount": [10] * 11 + [12]})
    skipped = pd.DataFrame({"customer_id": "skipped", "day": days.delete(10), "amount": 10})
    spells = base_of(found(donors(200), gifts(), raised, skipped)).spells.loc[["raised", "skipped"]]
    assert spells[["churned", "monthly_revenue"]].to_numpy().tolist() == [[False, 12], [False, 10]]
    assert (spells["start_date"] == days[0]).all()


@pytest.mark.parametrize(
    ("step", "revenue"), [(pd.DateOffset(months=3), 10), (timedelta(7), 130.4), (timedelta(28), 32.6)]
)
def test_other_intervals_give_revenue_a_month(step, revenue):
    subscribers = base_of(found(donors(300, [30], step=step))).subscribers
    assert subscribers["monthly_revenue"].median() == pytest.approx(revenue, abs=0.1)


def test_a_handful_of_payers_stay_purchasers():
    assert len(found(donors(6), gifts())) == 0


def test_later_payments_do_not_change_who_was_a_payer():
    logs, day = (donors(300), gifts()), date(2023, 9, 1)
    then, now = (Contracts(day, payments=found(*logs, as_of=it)).spells(day)[0] for it in (day, AS_OF))
    pd.testing.assert_frame_equal(then, now)


SHOPS = {
    "cdnow": "SELECT #1::VARCHAR, strptime(#2::VARCHAR, '%Y%m%d'), #4 FROM cdnow",
    "online_retail": """SELECT "Customer ID", InvoiceDate, Quantity * Price FROM '{}/online_retail_ii.parquet'""",
    "grocery, all at one price": "SELECT #1, #2, 1 FROM '{}/grocery.csv'",
    "complete_journey": """
        SELECT household_id, transaction_timestamp, sales_value FROM '{}/complete_journey/transactions.parquet'
    """,
}


@pytest.mark.parametrize("shop", SHOPS)
def test_ordinary_shops_have_no_payers(public_data, shop):
    cdnow = pd.read_csv(files("lifetimes") / "datasets/CDNOW_master.txt", sep=r"\s+")
    typed = (
        "SELECT #1::VARCHAR AS customer_id, #2::DATE AS day, #3::DECIMAL(18, 4) AS amount FROM log WHERE #1 NOT NULL"
    )
    lines = Query(typed, log=Query(SHOPS[shop].format(public_data), cdnow=cdnow)).table()
    assert len(lines) > 10_000
    assert len(recurring_payments(lines, day_after_last_sale(lines, date.max))) == 0
