import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.subscriptions.exports import is_subscription_export

DATES = {
    "start": "Start Date (UTC)",
    "trial_end": "Trial End (UTC)",
    "canceled": "Canceled At (UTC)",
    "ended": "Ended At (UTC)",
    "period_start": "Current Period Start (UTC)",
    "period_end": "Current Period End (UTC)",
}


def row(customer, status, start, amount=10, interval="month", quantity=1, at_period_end=False, **days):
    days["start"] = start
    plan = {"Plan": f"price_{amount}", "Quantity": quantity, "Currency": "usd", "Interval": interval, "Amount": amount}
    dates = {column: f"{days[name]} 09:30" if name in days else None for name, column in DATES.items()}
    return {"Customer ID": customer, **plan, "Status": status, "Cancel At Period End": at_period_end, **dates}


@pytest.fixture(scope="module")
def stripe():
    rows = [
        row("plain", "active", "2024-01-31", period_start="2024-06-30", period_end="2024-07-31"),
        row("seats", "active", "2023-10-01", 120, "year", 3, period_start="2023-10-01", period_end="2024-10-01"),
        row("upgraded", "canceled", "2023-01-01", canceled="2024-01-01", ended="2024-01-01"),
        row("upgraded", "active", "2024-01-02", 25),
        row("both", "active", "2024-01-01"),
        row("both", "active", "2024-03-01", 30, "3 months"),
        row("asked early", "canceled", "2024-01-01", at_period_end=True, canceled="2024-02-10", ended="2024-03-01"),
        row("leaving", "active", "2024-01-16", at_period_end=True, canceled="2024-06-20", period_end="2024-07-16"),
        row("late", "past_due", "2024-02-01"),
        row("unpaid", "unpaid", "2024-01-01", period_start="2024-05-01", period_end="2024-06-01"),
        row("converted", "active", "2024-03-18", trial_end="2024-04-01"),
        row("returned", "canceled", "2023-01-01", ended="2023-03-01"),
        row("returned", "active", "2024-04-01"),
        row("trying", "trialing", "2024-06-25", trial_end="2024-07-09"),
        row("tried", "canceled", "2024-03-01", trial_end="2024-03-15", ended="2024-03-15"),
        row("card failed", "incomplete_expired", "2024-03-01", ended="2024-03-02"),
    ]
    return pd.DataFrame(rows).rename(lambda number: f"sub_{number}").rename_axis("id").reset_index()


def test_stripes_subscriptions_become_customers(subscribe, stripe):
    run = subscribe(stripe)
    found = run.base.subscribers[["churned", "tenure_months", "monthly_revenue", "billing_months"]].round(1)
    assert {name: tuple(values) for name, *values in found.itertuples()} == {
        "plain": (False, 5.0, 10, 1),
        "seats": (False, 9, 30, 12),
        "upgraded": (False, 18, 25, 1),
        "both": (False, 6, 20, 3),
        "asked early": (True, 2, 10, 1),
        "leaving": (False, 5.5, 10, 1),
        "late": (False, 5, 10, 1),
        "unpaid": (True, 4, 10, 1),
        "converted": (False, 3, 10, 1),
        "returned": (False, 3, 10, 1),
    }
    assert run.base.spells.loc["returned", "churned"].tolist() == [True, False]
    assert run.read.df("row_summary").set_index("status")["rows"].to_dict() == {"accepted": 13, "never_paid": 3}
    assert run.read.row("read_on")["currency"] == "USD"


def test_a_yearly_plan_lapses_only_at_renewal_and_notice_is_certain(subscribe, scored, stripe):
    scores, _ = scored(subscribe(stripe).base, annual_discount_rate=0)
    assert scores.loc["seats", "p_churn_3m"] == 0 < scores.loc["seats", "p_churn_12m"]
    assert scores.loc["seats", "expected_revenue_3m"] == pytest.approx(90)
    assert scores.loc["leaving", ["p_churn_1m", "risk_reasons"]].tolist() == [1, "has given notice"]
    assert scores.loc["leaving", "clv"] == pytest.approx(10 * 15 / 31)
    assert (scores.loc[scores["churned"], ["clv", "value_at_risk", "expected_remaining_months"]] == 0).all(axis=None)


def test_an_earlier_as_of_knows_nothing_of_later_ends(subscribe, stripe):
    subscribers = subscribe(stripe, as_of="2024-02-05").base.subscribers
    assert subscribers.index[subscribers["churned"]].tolist() == ["returned"]
    assert subscribers["ends_in_months"].isna().all()
    assert "converted" not in subscribers.index


def test_an_export_of_current_subscriptions_is_refused(subscribe, stripe):
    with pytest.raises(InputError, match="active subscriptions only"):
        subscribe(stripe[stripe["Status"] != "canceled"])


def test_two_currencies_are_refused(subscribe, stripe):
    with pytest.raises(InputError, match="EUR, USD"):
        subscribe(stripe.assign(Currency=["eur", *stripe["Currency"][1:]]))


def test_a_repeated_row_does_not_double_the_revenue(subscribe, stripe):
    assert subscribe(pd.concat([stripe, stripe.head(1)])).base.subscribers.loc["plain", "monthly_revenue"] == 10


def test_exports_are_told_from_orders(tmp_path, stripe):
    charges = pd.DataFrame(
        [{"id": "ch_1", "Customer ID": "a", "Created (UTC)": "2024-01-01", "Amount": 5, "Status": "Paid"}]
    )
    for name, table in {"subscriptions": stripe, "charges": charges}.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        assert is_subscription_export(tmp_path / f"{name}.csv") == (name == "subscriptions")


def tenures(size):
    churn = ["Yes", "No", "No", "No"] * (size // 4)
    return pd.DataFrame({"customer_id": range(size), "tenure": [n % 23 + 1 for n in range(size)], "Churn": churn})


@pytest.mark.parametrize(
    ("column", "value", "reason"), [("Churn", "maybe", "bad_churned"), ("tenure", -3, "negative_tenure")]
)
def test_a_bad_flag_or_tenure_is_reported_by_row(subscribe, column, value, reason):
    few, many = tenures(20), tenures(400)
    few.loc[5, column] = many.loc[5, column] = value
    with pytest.raises(InputError, match="row 7"):
        subscribe(few)
    run = subscribe(many)
    assert run.read.df("rejected_rows")[["row_number", "reason"]].to_numpy().tolist() == [[7, reason]]
    assert run.read.df("row_summary").set_index("status")["rows"].to_dict() == {"accepted": 399, reason: 1}
    assert len(run.base.subscribers) == 399


def test_without_revenue_no_money_is_invented(subscribe, scored):
    scores, by_month = scored(subscribe(tenures(400)).base)
    assert {"clv", "monthly_revenue", "value_at_risk"}.isdisjoint(scores)
    assert list(by_month) == ["expected_subscribers"]


def test_settings_overrule_the_leak_screen(subscribe):
    table = tenures(400).assign(cancellation_policy=["a", "b", "c"] * 133 + ["a"], region="x")
    assert subscribe(table).base.attributes == ["region"]
    assert subscribe(table, keep=["cancellation_policy"], ignore=["region"]).base.attributes == ["cancellation_policy"]
    with pytest.raises(InputError, match='The nearest is "region"'):
        subscribe(table, ignore=["regoin"])
