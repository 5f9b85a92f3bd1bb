"""What a purchase, a refund and each RFM column mean."""

from datetime import date, timedelta
from importlib.resources import files

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clv_assets import summarize
from clv_assets.core.errors import InputError
from clv_assets.core.sql import Query
from clv_assets.purchases.history import History

START = date(2020, 1, 1)


def history(*lines, as_of=None, today=date.max):
    """Each line is a customer, a number of days from the start, and an amount."""
    frame = pd.DataFrame([(who, START + timedelta(days), amount) for who, days, amount in lines], columns=list("cda"))
    typed = Query("SELECT c AS customer_id, d::DATE AS day, a::DECIMAL(18, 4) AS amount FROM frame", frame=frame)
    return History.from_lines(typed, as_of and START + timedelta(as_of), today)


def only_customer(*amounts_by_day):
    return history(*(("a", day, amount) for day, amount in amounts_by_day), as_of=100).rfm().df().iloc[0]


def test_three_orders_on_one_day_are_one_purchase():
    customer = only_customer((0, 10), (7, 1), (7, 2), (7, 3))
    assert (customer.frequency, customer.recency_days, customer.age_days, customer.monetary_value) == (1, 7, 99, 6)


def test_a_free_order_counts_and_a_cancelled_day_does_not():
    customer = only_customer((0, 0), (5, 0.1), (5, 0.2), (5, -0.3))
    assert customer.frequency == 0
    assert pd.isna(customer.monetary_value)


@pytest.mark.parametrize(
    ("lines", "monetary_value", "mean_purchase_value", "net_revenue"),
    [
        ([(0, 20), (5, 9000), (9, -9000)], 0, 10, 20),  # the repeat order is sent back
        ([(0, 9000), (5, 20), (9, -9000)], 20, 10, 20),  # the first order is
        ([(0, 50), (5, 50), (9, -50)], 0, 25, 50),  # either could be, so the later is
        ([(0, 50), (3, -10), (5, 30)], 30, 35, 70),  # a refund cannot lower a later purchase
        ([(0, 50), (5, 30), (9, -40)], 0, 20, 40),  # it spills into the first
        ([(0, -500), (1, 50), (5, 30)], 30, 40, -420),  # it is for something bought before the log
    ],
)
def test_refunds_lower_earlier_purchases(lines, monetary_value, mean_purchase_value, net_revenue):
    customer = only_customer(*lines)
    assert (customer.monetary_value, customer.mean_purchase_value) == (monetary_value, mean_purchase_value)
    assert customer.net_revenue == net_revenue


def test_as_of_follows_the_last_purchase_but_today_is_unfinished():
    lines = ("a", 0, 5), ("a", 9, 5), ("a", 20, -5)
    assert history(*lines).as_of == START + timedelta(10)
    assert history(*lines, ("b", 8, 5), today=START + timedelta(9)).as_of == START + timedelta(9)


def test_a_log_without_purchases_is_refused():
    with pytest.raises(InputError, match="no purchase"):
        history(("a", 0, -5))


LINES = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 12), st.sampled_from([-30, -10, 0, 10, 20, 30])))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(LINES, st.integers(1, 12))
def test_rfm_on_a_date_knows_nothing_later_and_equals_a_running_balance(lines, cut):
    lines = [("c", 0, 1), *lines]
    then = history(*lines, as_of=13).rfm(START + timedelta(cut)).df().set_index("customer_id").sort_index()
    alone = history(*(line for line in lines if line[1] < cut), as_of=cut).rfm().df()
    pd.testing.assert_frame_equal(then, alone.set_index("customer_id").sort_index())
    for who, customer in then.iterrows():
        balance = 0
        for day in range(cut):
            balance = max(0, balance + sum(amount for c, d, amount in lines if (c, d) == (who, day)))
        assert customer.mean_purchase_value * (customer.frequency + 1) == pytest.approx(balance)


def test_cdnow_sample_matches_fader_hardie_lee_2005():
    columns = ["long_id", "customer_id", "date", "cds", "amount"]
    log = pd.read_csv(files("lifetimes") / "datasets" / "CDNOW_sample.txt", sep=r"\s+", names=columns, dtype=str)
    log = log[["customer_id", "date", "amount"]]
    rfm, later = summarize(log, as_of="1997-10-01"), summarize(log, as_of="1998-07-01")
    assert (len(rfm), rfm.frequency.sum(), (rfm.frequency > 0).sum()) == (2357, 2457, 946)
    assert later.frequency.sum() - rfm.frequency.sum() == 1882
    assert rfm.loc["0001", ["frequency", "recency_days", "age_days"]].tolist() == [2, 213, 272]
