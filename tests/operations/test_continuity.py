"""A folder keeps one business's history, and nothing of the user's is lost."""

import duckdb
import pandas as pd
import pytest

from clv_assets.demos import cdnow
from tests.commands import clv, published_run, query
from tests.small_graph import simulated_orders


def test_a_newer_export_under_another_name_continues_the_history(run, orders, out):
    run(orders[orders.date < "2025-10-10"])
    october = query(out, "FROM score_history ORDER BY ALL")
    run(orders[orders.date < "2025-10-20"])
    run(orders, name="newer.csv")
    assert len(query(out, "FROM runs")) == 3
    pd.testing.assert_frame_equal(query(out, "FROM score_history WHERE month = '2025-10-01' ORDER BY ALL"), october)

    outcome = query(out, "FROM score_outcomes").set_index("horizon_months").loc[1]
    start = october.as_of[0]
    window = orders[orders.date.between(start, start + pd.DateOffset(months=1), inclusive="left")]
    window = window[window.customer_id.astype(str).isin(october.customer_id)]
    assert outcome.actual_revenue == pytest.approx(window.amount.sum())
    assert outcome.actual_purchases == len(window.drop_duplicates(["customer_id", "date"]))
    assert outcome.expected_purchases == pytest.approx(october.expected_purchases_1m.sum())


def test_another_business_with_the_same_ids_is_refused_until_the_user_insists(run, orders, out):
    run(orders)
    before, old_release = published_run(out), (out / "current").resolve()
    assert "another business" in run(simulated_orders(seed=1), exit_code=2)
    assert published_run(out) == before
    run(simulated_orders(seed=1), "--replace")
    assert len(query(out, "FROM runs")) == 1
    for _ in range(3):
        run(simulated_orders(seed=1))
    assert query(old_release, "FROM runs").run_id.tolist() == [before]


def test_a_demo_may_always_be_replaced_but_replaces_nothing(run, orders, out, monkeypatch):
    monkeypatch.setattr(cdnow, "PROJECT", cdnow.PROJECT.partition("[subscriptions]")[0])
    clv("demo", "--out", out)
    run(orders)
    assert len(query(out, "FROM runs")) == 1
    assert "another business" in clv("demo", "--out", out, exit_code=2)


@pytest.mark.parametrize(("kept", "cause"), [(slice(None, None, 2), "usable rows"), (slice(-150), "ends on")])
def test_a_truncated_export_replaces_nothing_unless_the_user_says_so(run, orders, out, kept, cause):
    run(orders)
    before = published_run(out)
    assert cause in run(orders.iloc[kept], exit_code=2)
    assert published_run(out) == before
    run(orders.iloc[kept], "--replace")
    assert len(query(out, "FROM runs")) == 2


def test_the_users_own_files_are_left_alone(run, orders, out):
    out.mkdir()
    (out / "report.html").write_text("mine")
    assert "report.html" in run(orders, exit_code=2)
    (out / "report.html").rename(out / "notes.html")
    run(orders)
    assert (out / "notes.html").read_text() == "mine"


def test_a_newer_format_is_refused(run, orders, out):
    run(orders)
    with duckdb.connect(str(out / "clv.duckdb")) as database:
        database.execute("UPDATE runs SET format_version = 99")
    assert "newer clv-assets" in run(orders, exit_code=2)


def test_old_data_a_gap_an_unfinished_day_and_drift_are_warned_of(run, out):
    orders = simulated_orders(6000)
    run(orders[orders.date < "2025-11-01"])
    printed = " ".join(run(orders[orders.date < "2025-12-02"]).split())
    assert "Forecasts start then" in printed
    assert "usually has" not in printed
    assert "no purchase between" not in printed
    assert "against a published forecast" not in printed

    orders.loc[orders.date >= "2025-11-01", "amount"] *= 2
    unfinished = pd.concat([orders[orders.date < "2025-12-31"], orders.tail(3)])
    printed = " ".join(run(unfinished[~unfinished.date.between("2023-03-01", "2023-03-31")]).split())
    assert "no purchase between 2023-02-28 and 2023-04-01" in printed
    assert "has 3 purchases" in printed
    assert "revenue came to" in printed
