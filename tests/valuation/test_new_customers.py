import numpy as np
import pandas as pd
import pytest

from clv_assets.valuation.intake import buyer_intake, subscriber_intake
from clv_assets.valuation.panel import read_panel
from clv_assets.valuation.trend import project_counts


def intake_of(history, months=12):
    return buyer_intake(read_panel(history, history.as_of), months)


@pytest.mark.parametrize("months_before_log", [0, 48])
@pytest.mark.parametrize("as_of", ["2021-01-01", "2021-12-17"])
def test_older_customers_inflate_neither_count_nor_value(history_of, simulated_log, buyers, months_before_log, as_of):
    intake = intake_of(history_of(simulated_log([300] * (months_before_log + 24), months_before_log), as_of))
    assert intake.arrivals.new.mean() == pytest.approx(300, rel=0.1)
    assert intake.revenue_by_age.sum() == pytest.approx(10 * (1 + buyers.new_customer_purchases(365)), rel=0.1)
    assert bool(intake.arrivals.first_true_cohort) == bool(months_before_log)


def test_growth_and_season_of_new_customers_are_carried_on(history_of, simulated_log):
    month = np.arange(48)
    rates = 150 * 1.02**month * np.where(month % 12 == 11, 2, 1)
    new = intake_of(history_of(simulated_log(rates[:36]), "2023-01-01")).arrivals.new
    assert new.sum() == pytest.approx(rates[36:].sum(), rel=0.1)
    assert new[11] / new[9] == pytest.approx(2, rel=0.2)


def test_a_rising_season_in_the_first_year_is_not_taken_for_growth():
    counts = np.array([100, 100, 100, 105, 110, 120, 135, 160, 200, 260])
    assert project_counts(counts, 36).expected.max() < 260


def test_a_trickle_of_customers_is_forecast_as_a_trickle():
    counts = np.random.default_rng(1).poisson(0.4, 48)
    assert project_counts(counts, 12).expected.mean() == pytest.approx(0.4, abs=0.2)


def test_cdnow_follows_one_cohort_and_has_no_customers_to_come(history_of, cdnow):
    intake = intake_of(history_of(cdnow, "1997-10-01"))
    assert intake.revenue(0, 12) == (0, 0, 0)
    # Fader, Hardie and Lee's BG/NBD expects 1.44 repeat purchases of a new customer in a year.
    assert intake.orders.sum() == pytest.approx(2.44, abs=0.03)


def test_a_yearly_intake_has_not_stopped_between_two_intakes(history_of, simulated_log):
    log = simulated_log([400 * (month % 12 == 0) for month in range(32)])
    assert intake_of(history_of(log, "2022-09-01")).arrivals.new.sum() == pytest.approx(400, rel=0.5)


def test_a_backtest_date_gives_what_a_run_on_that_date_would(history_of, simulated_log):
    log = simulated_log([100] * 32, 12)
    whole = history_of(log, "2021-09-01")
    replayed = buyer_intake(read_panel(whole, whole.as_of).before(16), 12)
    then = intake_of(history_of(log[log["day"] < "2021-05-01"].sample(frac=1, random_state=0), "2021-05-01"))
    assert replayed.revenue(0, 12) == pytest.approx(then.revenue(0, 12), rel=1e-9)


def test_refunds_lower_a_new_customers_value(history_of, simulated_log):
    log = simulated_log([100] * 14)
    refunds = log.assign(day=log["day"] + pd.Timedelta(days=1), amount=-2)
    gross, net = (intake_of(history_of(it, "2021-03-01")) for it in (log, pd.concat([log, refunds])))
    assert net.revenue_by_age.sum() / gross.revenue_by_age.sum() == pytest.approx(0.8, abs=0.01)


def test_subscribers_to_come_follow_their_start_dates_or_the_setting():
    starts = pd.DataFrame({"day": pd.date_range("2022-01-01", "2023-12-31"), "subscribers": 2})
    as_of, revenue = pd.Timestamp("2024-01-01").date(), np.array([10.0, 9, 8])
    assert subscriber_intake(starts, as_of, revenue, None).arrivals.new == pytest.approx(61, rel=0.03)
    assert subscriber_intake(starts, as_of, revenue, 100).revenue(0, 3)[0] == 100 * (23 + 14.5 + 5)  # joining mid-month


def test_online_retail_is_valued_by_its_true_cohorts(history_of, public_data):
    lines = pd.read_parquet(public_data / "online_retail_ii.parquet").dropna(subset="Customer ID")
    log = {"customer_id": lines["Customer ID"], "day": lines["InvoiceDate"]}
    intake = intake_of(history_of(pd.DataFrame(log).assign(amount=lines["Quantity"] * lines["Price"])))
    # Those first seen in December 2009 spend 4,856 in a year, and those of June to December 2010 spend 1,279.
    assert intake.revenue_by_age.sum() == pytest.approx(1279, rel=0.15)
    # The last year had some 1,550 first-seen customers, and the one before 4,250. Its autumn had 35% fewer than the
    # autumn before, and next year should lie between no further fall and as large a one.
    assert 0.65 * 1550 < intake.arrivals.new.sum() < 1550


def test_a_month_of_orders_does_not_make_everyone_in_it_new(history_of, simulated_log):
    assert intake_of(history_of(simulated_log([100] * 25, 24), "2020-02-01")).revenue(0, 12) == (0, 0, 0)


def test_a_shop_that_opens_in_its_high_season_has_no_older_customers(history_of, simulated_log):
    rates = 200 * (1 + 0.4 * np.cos(2 * np.pi * np.arange(12) / 12))
    assert intake_of(history_of(simulated_log(rates), "2021-01-01")).arrivals.first_true_cohort == 0


def test_cdnow_is_seen_to_have_closed_within_a_week_of_its_last_newcomer(history_of, cdnow):
    assert intake_of(history_of(cdnow, "1997-03-20")).arrivals.new.all()
    assert not intake_of(history_of(cdnow, "1997-04-01")).arrivals.new.any()


def test_in_a_panel_of_regulars_the_second_months_cohort_is_not_new_either(history_of):
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(2000), rng.poisson(rng.gamma(1.5, 40, 2000)))
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 366, len(customer)), "D")
    arrivals = intake_of(history_of(pd.DataFrame({"customer_id": customer, "day": days, "amount": 10}))).arrivals
    assert arrivals.first_true_cohort > 2
    assert arrivals.new.sum() < 0.05 * 2000


def test_three_months_of_a_running_business_do_not_make_its_older_customers_new(history_of, simulated_log):
    log = simulated_log([300] * 63, 48)
    first_days = log.groupby("customer_id")["day"].min()
    first_seen = intake_of(history_of(log, "2020-04-01")).first_seen.sum()
    assert first_seen == pytest.approx(first_days.between("2020-04-01", "2021-03-31").sum(), rel=0.25)
