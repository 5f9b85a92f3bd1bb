"""A handful of customers whose figures can be worked by hand, from stored tables to published ones."""

import numpy as np
import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.project import Project
from clv_assets.core.sql import Query
from clv_assets.core.store import Outputs
from clv_assets.valuation import channels, cohorts, equity, revenue
from clv_assets.valuation.customers import customer_values, retention_targets
from clv_assets.valuation.panel import calendar_panel
from clv_assets.valuation.upstream import Upstream, typed

LINES = pd.DataFrame(
    [
        ("old", "2023-01-05", 500, "tea", "search"),
        ("a", "2023-02-01", 10, "tea", "search"),
        ("a", "2023-02-01", 20, "cake", "search"),
        ("a", "2023-03-03", 40, "tea", "social"),  # on day 30, so just outside the first window
        ("a", "2023-03-10", -4, "tea", "social"),
        ("b", "2023-02-20", 50, "tea", "social"),
        ("c", "2023-06-21", 8, None, "social"),
    ],
    columns=["customer_id", "day", "amount", "product", "channel"],
)
SCORES = pd.DataFrame({"customer_id": ["old", "a", "b", "c"], "clv": [1, 2, 4, 8], "value_at_risk": [0, 100, 10, 30]})
SUBSCRIBERS = pd.DataFrame(
    {
        "customer_id": ["a", "s", "gone"],
        "start_date": pd.to_datetime(["2023-03-01"] * 3),
        "tenure_months": [4.0, 4.0, 1.0],
        "churned": [False, False, True],
        "monthly_revenue": [10.0, 10.0, 40.0],
    }
)
AS_OF = pd.Timestamp("2023-07-01").date()


def project(**settings):
    return Project.model_validate({"transactions": {"path": "orders.csv"}, **settings})


def stored(folder, **tables):
    folder.mkdir()
    for name, rows in tables.items():
        Query("FROM given", given=rows).table().path.rename(folder / f"{name}.parquet")
    return Outputs(folder)


@pytest.fixture(scope="module")
def upstream(history_of, tmp_path_factory):
    history, folder = history_of(LINES, AS_OF), tmp_path_factory.mktemp("assets")
    # Everyone is expected to bring 1 a day, and has an even chance of buying within any horizon.
    ahead = {f"expected_revenue_{n}m": n * 365.25 / 12 for n in (1, 3, 12)}
    ahead |= {f"p_purchase_{n}m": 0.5 for n in (1, 3, 12)}
    assets = {
        "transactions": {"lines": Query("SELECT * REPLACE (day::DATE AS day) FROM given", given=LINES)},
        "purchases": history.tables(),
        "rfm": {"rfm": history.rfm()},
        "customer_scores": {"customer_scores": SCORES.assign(**ahead)},
        "subscribers": {"subscribers": SUBSCRIBERS, "period": pd.DataFrame([{"as_of": AS_OF}])},
        "subscription_scores": {
            "subscription_scores": SUBSCRIBERS.assign(billing_months=1, clv=[16, 32, 0], value_at_risk=[5, 0, 0])
        },
    }
    return Upstream({name: stored(folder / name, **tables) for name, tables in assets.items()})


@pytest.fixture(scope="module")
def values(upstream):
    return customer_values(upstream, new_since=pd.Timestamp("2023-02-01").date()).table()


@pytest.fixture(scope="module")
def groups(values, upstream):
    return (
        cohorts.value_by_group(values, upstream, project()).df().set_index(["business", "dimension", "level", "days"])
    )


def test_actual_value_counts_only_those_who_have_had_the_time(groups):
    everyone = groups.loc["transactions", "all", "all"]
    assert everyone.loc[30, ["customers", "customers_observed", "actual_revenue"]].tolist() == [3, 2, (30 + 50) / 2]
    assert everyone.loc[90, "actual_revenue"] == (66 + 50) / 2
    assert everyone["second_order_rate"].tolist()[:2] == [0, 0.5]
    assert np.isnan(everyone.loc[365, "actual_revenue"])


def test_forecast_value_adds_the_days_that_are_left(groups):
    june = groups.loc["transactions", "cohort", "2023-06"]  # c has been watched for 10 days
    assert june["forecast_revenue"].tolist() == pytest.approx([8 + 20, 8 + 80, 8 + 170, 8 + 355])


def test_a_subscribers_second_order_is_their_first_renewal(groups):
    everyone = groups.loc["subscriptions", "all", "all"]
    for column in ("second_order_rate", "forecast_second_order_rate"):
        assert everyone.loc[[30, 90], column].tolist() == pytest.approx([0, 2 / 3])


@pytest.mark.parametrize("billing_months", [2, 6])
def test_a_coming_first_renewal_has_the_chance_of_one_renewal_and_not_of_a_year(tmp_path, billing_months):
    new = SUBSCRIBERS.head(1).assign(start_date=pd.Timestamp("2023-06-16"), tenure_months=0.5)
    scores = new.assign(billing_months=billing_months, p_churn_12m=1 - 0.9 ** (12 / billing_months))
    assets = {
        "subscribers": stored(tmp_path / "base", subscribers=new, period=pd.DataFrame([{"as_of": AS_OF}])),
        "subscription_scores": stored(tmp_path / "scores", subscription_scores=scores),
    }
    year = cohorts.windows(customer_values(Upstream(assets), None).table(), [365])
    assert year.row()["p_came_back"] == pytest.approx(0.9)


def test_a_first_order_counts_under_each_of_its_products_and_older_customers_under_none(groups):
    by_product = groups.loc["transactions", "product"].xs(30, level="days")["customers"]
    assert by_product.to_dict() == {"(none)": 1, "cake": 1, "tea": 2}
    assert not groups.loc[("transactions", "cohort", "2023-01", 30), "is_new"]


def test_textbook_clv_is_order_times_frequency_over_churn_times_margin(values):
    table = cohorts.textbook(values, project(value={"margin": 0.5}).value).df().set_index(["business", "cohort"])
    assert table.loc[("transactions", "all"), "clv_textbook"] == pytest.approx(624 / 5 * 5 / 4 / 0.75 * 0.5)
    assert table.loc[("transactions", "2023-02"), "clv_textbook"] == pytest.approx(116 / 3 * 1.5 / 0.5 * 0.5)
    assert table.loc[("subscriptions", "all"), "clv_textbook"] == pytest.approx(120 / 9 / (1 / 9) * 0.5)


def test_triangles_follow_each_cohort_month_by_month(values, upstream):
    buyers = cohorts.buyer_triangle(calendar_panel(upstream.history), has_amounts=True)
    buyers = buyers[buyers["cohort"] == "2023-02-01"]
    subscribers = cohorts.subscriber_triangle(values, AS_OF).df().sort_values("months_since_first")
    assert buyers["retention"].tolist() == [1, 0.5, 0, 0, 0]
    assert buyers["cumulative_revenue"].tolist() == [40, 58, 58, 58, 58]
    assert subscribers["retention"].tolist() == pytest.approx([1, 2 / 3, 2 / 3, 2 / 3])
    assert subscribers["cumulative_revenue"].tolist() == pytest.approx([20, 80 / 3, 100 / 3, 40])


def test_somebody_who_buys_and_subscribes_counts_once_with_both_values(values):
    table = equity.existing_by_group(values, typed(None, customer_id="VARCHAR", rfm_segment="VARCHAR"))
    assert table.groupby("dimension")[["customers", "value"]].sum().to_numpy().tolist() == [[6, 63]] + [[5, 63]] * 3
    assert table.query("dimension == 'business'")["value"].tolist() == [16 + 32, 1 + 2 + 4 + 8]


def test_a_business_without_amounts_is_left_out_of_equity_and_not_shown_as_worthless(values):
    unpriced = Query("SELECT * REPLACE (if(business = 'transactions', clv, NULL) AS clv) FROM given", given=values)
    table = equity.existing_by_group(unpriced.table(), typed(None, customer_id="VARCHAR", rfm_segment="VARCHAR"))
    assert table.groupby("dimension")[["customers", "value"]].sum().to_numpy().tolist() == [[4, 15]] * 4
    assert table.query("dimension == 'business'")["level"].tolist() == ["transactions"]


def test_an_offer_is_worth_making_while_the_value_saved_exceeds_its_cost(values):
    offer = {"cost": 2, "save_rate": 0.1}
    targets = retention_targets(values, project(retention_offer=offer, value={"margin": 0.5})).df()
    assert targets["customer_id"].tolist() == ["a", "c", "b"]
    assert targets["expected_gain"].tolist() == pytest.approx([8.5, 1, -1])
    without_margin = retention_targets(values, project(retention_offer=offer)).df()
    assert without_margin["worth_contacting"].isna().all()
    assert without_margin["break_even_margin"][1] == pytest.approx(2 / 3)


@pytest.fixture(scope="module")
def appraised(values, tmp_path_factory):
    curve = pd.DataFrame({"business": "transactions", "month_number": [1, 2], "revenue": 10.0, "first_order": [10, 0]})
    forecast = pd.DataFrame({"month": [pd.Timestamp(AS_OF)]})
    new = stored(tmp_path_factory.mktemp("new") / "it", new_customer_value=curve, new_customer_forecast=forecast)

    def appraised(spend=None, **acquisition):
        terms = {"margin": 0.5, "horizon_months": 2, "annual_discount_rate": 0, "acquisition_cost": 7}
        settings = project(value=terms, acquisition=acquisition)
        spent = spend and Query("FROM it", it=pd.DataFrame(spend, columns=["month", "channel", "amount"])).table()
        table = channels.appraise_channels(values, new, spent, settings)
        return table.set_index("channel"), channels.cost_warnings(table, settings)

    return appraised


def test_a_channel_has_its_own_cost_or_else_the_general_one(appraised):
    table, warnings = appraised(channel_costs={"search": 1, "socail": 9})
    assert table["cost"].to_dict() == pytest.approx({"search": 1, "social": 7, "(all)": (1 + 7 + 7) / 3})
    assert table.loc["(all)", ["value", "payback_months"]].tolist() == [10, 1]
    assert '"socail"' in warnings[0]


def test_spend_is_divided_by_the_customers_of_the_same_whole_months(appraised):
    spend = [("2023-01-01", "social", 999), ("2023-02-01", "social", 12), ("2023-06-01", "social", 8)]
    table, warnings = appraised([*spend, ("2023-07-01", "social", 999), ("2023-03-01", "radio", 40)])
    assert table.loc[["social", "search"], "cost"].tolist() == [10, 0]
    assert table.loc["(all)", "cost"] == pytest.approx(20 / 3 + 40 / 5)  # the five include two subscribers
    assert '"radio"' in warnings[0]


def test_spend_from_other_months_is_refused(appraised):
    with pytest.raises(InputError, match="no whole month"):
        appraised([("2019-01-01", "social", 5)])


def test_the_simple_rules_are_last_month_and_last_year(history_of, simulated_log):
    log = simulated_log([50] * 16)
    history = history_of(log, "2021-05-01")
    day = pd.Timestamp("2021-02-01")
    known = log["customer_id"].isin(log.loc[log["day"] < day, "customer_id"])

    def sold(first, last, rows=log):
        return 10 * len(rows[(rows["day"] >= first) & (rows["day"] < last)])

    existing = {"observation_end": day, "horizon_months": 3, "actual_revenue": sold(day, "2021-05-01", log[known])}
    existing |= {"expected_revenue": 100, "revenue_low": 90, "revenue_high": 110}
    row = revenue.buyer_backtest(calendar_panel(history), pd.DataFrame([existing]))["revenue_backtest"].iloc[0]
    assert row["actual_revenue"] == sold(day, "2021-05-01")
    assert row["last_month_rule"] == 3 * sold("2021-01-01", day)
    assert row["last_year_rule"] == sold("2020-02-01", "2020-05-01")
