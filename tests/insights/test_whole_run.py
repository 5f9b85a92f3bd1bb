"""One simulated shop with awkward ids and a wide, untidy table of attributes, from the command line."""

from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clv_assets.core.io_manager import preview
from clv_assets.core.project import Project
from clv_assets.core.results import Results, open_database
from clv_assets.core.sql import Table
from clv_assets.demos.subscribers import simulate_subscribers
from clv_assets.insights.one_customer import Customer
from clv_assets.models import ModifiedBetaGeoNBD
from tests.browser import DESKTOP, PHONE, open_report, unfold
from tests.commands import clv, query
from tests.small_graph import simulated_orders

SCRIPT, MARKDOWN = "<script>alert(1)</script>", "[link](page.html) **bold**"
AWKWARD = ["=1+1", "{=1+1}", SCRIPT, MARKDOWN, "007", "7", "jane.doe@example.com"]
COUNT = 600


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("shop"), np.random.default_rng(0)
    ids, starts = np.array([*AWKWARD, *(f"c{n}" for n in range(COUNT - len(AWKWARD)))]), rng.integers(0, 280, COUNT)
    log = ModifiedBetaGeoNBD.from_params(r=1, alpha=30, a=0.8, b=3).simulate_purchases(COUNT, 300 - starts)
    # The awkward ids buy every week, which puts them at the top of every list and table.
    regulars, weeks = (grid.ravel() for grid in np.meshgrid(range(len(AWKWARD)), range(0, 300, 7)))
    who = np.r_[range(COUNT), log["customer_id"], regulars]
    days = np.r_[starts, starts[log["customer_id"]] + log["days_since_first"].astype(int), weeks]
    dates = np.datetime64("2023-01-01") + days
    amounts = (rng.lognormal(3, 0.4, len(who)) * np.where(who < len(AWKWARD), 5, 1)).round(2)
    pd.DataFrame({"customer_id": ids[who], "date": dates, "amount": amounts}).to_csv(folder / "orders.csv", index=False)
    visits = {"customer_id": ids[who], "date": dates - 2, "event": rng.choice([SCRIPT, "Visit", "visit"], len(who))}
    pd.DataFrame(visits).to_csv(folder / "events.csv", index=False)
    attributes = {
        "customer_id": ids,
        SCRIPT: np.where(np.bincount(who) > 4, MARKDOWN, SCRIPT),
        "clv": rng.normal(size=COUNT),
        "manager": rng.choice(["jane.doe@example.com", "john.roe@example.com"], COUNT),
        "constant": "same",
        "remark": [f"Private remark number {n} " * 5 for n in range(COUNT)],
        "sparse": np.where(rng.random(COUNT) < 0.1, rng.normal(size=COUNT), np.nan),
        "blank": None,
        **{f"score {n}": rng.normal(size=COUNT).round(2) for n in range(97)},
        **{f"answer {n}": rng.choice(["red", "green", "blue"], COUNT) for n in range(96)},
    }
    pd.DataFrame(attributes).to_csv(folder / "customers.csv", index=False)
    sections = {"transactions": "orders", "customers": "customers", "events": "events"}
    settings = "".join(f'[{section}]\npath = "{file}.csv"\n' for section, file in sections.items())
    (folder / "shop.toml").write_text(f'currency = "EUR"\n{settings}')
    clv("run", folder / "shop.toml", "--out", folder / "out")
    return folder / "out"


def test_every_customer_is_segmented_and_every_move_is_counted(out):
    segments = query(out, "FROM customer_segments JOIN customer_scores USING (customer_id)")
    assert len(segments) == COUNT
    assert segments["engagement_score"].between(0, 100).all()
    assert set(segments.set_index("customer_id")["rfm_segment"][AWKWARD]) <= {"Champions", "Loyal"}
    moved = query(out, "FROM segment_moves").groupby("to_segment")[["customers", "clv"]].sum()
    today = segments.groupby("rfm_segment")["clv"].agg(["size", "sum"])
    assert moved.to_numpy() == pytest.approx(today.to_numpy())


def test_200_attributes_are_all_profiled_and_do_not_flood_the_report(out):
    assert len(query(out, "FROM data_profile WHERE is_attribute")) == 200
    page = (out / "report.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 8_000_000
    assert page.count('class="chart"') < 120
    assert not any(text in page for text in ["Private remark", "ane.doe", "ohn.roe", SCRIPT])


def test_dagsters_preview_shows_markdown_as_text_and_masks_addresses(tmp_path):
    pd.DataFrame({"id": [MARKDOWN, "jane.doe@example.com"]}).to_parquet(tmp_path / "ids.parquet")
    assert preview(Table(tmp_path / "ids.parquet")).splitlines()[2:] == [
        r"| \[link\]\(page\.html\) \*\*bold\*\* |",
        r"| j\*\*\*\@example\.com |",
    ]


def test_customer_shows_the_published_forecast_of_exactly_that_id(out):
    for row in query(out, "FROM customer_scores JOIN rfm USING (customer_id) WHERE customer_id LIKE '%7'").itertuples():
        if row.customer_id in AWKWARD:
            shown = clv("customer", row.customer_id, "--out", out, "--all")
            assert f"€{row.clv:,.0f}" in shown
            assert shown.count("  purchase ") == row.frequency + 1
            assert "P(alive) over time" in shown
    assert 'try "c1"' in clv("customer", "C1", "--out", out, exit_code=2)


def test_p_alive_over_time_ends_at_the_published_figure_unless_the_forecast_raises_that(out):
    with open_database(out) as connection:
        results = Results(connection, Project.model_construct())
        for number in range(20):
            customer = Customer.find(results, f"c{number}")
            _, path = customer.p_alive_path(results, out)
            raised = max(path["p_alive"].iloc[-1], customer.roles["buyer"]["p_purchase_12m"])
            assert raised == pytest.approx(customer.roles["buyer"]["p_alive"], abs=1e-3)


def exported(out, folder, name, *options):
    clv("export", name, "--to", folder / "list.parquet", "--out", out, *options)
    return pd.read_parquet(folder / "list.parquet")


def test_lists_hold_the_right_customers_in_order(out, tmp_path):
    scores = query(out, "FROM customer_scores JOIN customer_segments USING (customer_id)").set_index("customer_id")
    active = scores[~scores["lapsed"]]
    for name, column in {"top-value": "clv", "at-risk": "value_at_risk"}.items():
        assert list(exported(out, tmp_path, name, "--limit", 20)["customer_id"]) == list(
            active[column].nlargest(20).index
        )
    win_back = exported(out, tmp_path, "win-back")
    assert len(win_back) > 0
    assert set(win_back["customer_id"]) == set(scores.index[scores["lapsed"]])
    assert win_back["net_revenue"].is_monotonic_decreasing
    segment = exported(out, tmp_path, "segment:at-risk")
    assert set(segment["customer_id"]) == set(scores.index[scores["rfm_segment"] == "At risk"])
    assert set(exported(out, tmp_path, cluster := scores["cluster"].iloc[0])["cluster"]) == {cluster}


def test_a_seed_puts_a_customer_in_the_same_group_on_any_list(out, tmp_path):
    def groups(name, seed):
        rows = exported(out, tmp_path, name, "--limit", COUNT, "--control", 0.25, "--seed", seed)
        return rows.set_index("customer_id")["test_group"].sort_index()

    assert (groups("top-value", 1) == "control").mean() == pytest.approx(0.25, abs=0.07)
    assert groups("top-value", 1).equals(groups("at-risk", 1))
    assert not groups("top-value", 1).equals(groups("top-value", 2))


def test_a_formula_in_an_id_reaches_a_spreadsheet_as_text(out, tmp_path):
    for file in ("top.csv", "top.xlsx"):
        clv("export", "top-value", "--to", tmp_path / file, "--out", out)
    assert {"'=1+1", "007"} <= set(pd.read_csv(tmp_path / "top.csv", dtype=str)["customer_id"])
    cells = {cell.value: cell.data_type for cell in openpyxl.load_workbook(tmp_path / "top.xlsx").active["A"]}
    assert [cells.get(name) for name in AWKWARD] == ["s"] * len(AWKWARD)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["champoins", "--to", "list.csv"], "The nearest is champions"),
        (["retention-offer", "--to", "list.csv"], "needs [retention_offer]"),
        (["champions", "--to", "list.txt"], "must end in .csv"),
        (["champions", "--to", "list.csv", "--control", 10], "share below 1"),
    ],
)
def test_a_mistaken_export_says_what_to_do(out, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in clv("export", *arguments, "--out", out, exit_code=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_dated_subscribers_are_segmented_scored_and_listed(tmp_path):
    rng = np.random.default_rng(0)
    plan, start = rng.choice(["monthly", "yearly"], 1500), np.datetime64("2021-01-01") + rng.integers(0, 900, 1500)
    end = pd.Series(start + 1 + rng.exponential(np.where(plan == "monthly", 250, 1500)).astype(int))
    rows = {"customer_id": np.arange(1500), "start_date": start, "end_date": end.where(end < "2023-07-01")}
    pd.DataFrame(rows | {"plan": plan, "monthly_revenue": rng.choice([9, 19], 1500)}).to_csv(
        tmp_path / "s.csv", index=False
    )
    (tmp_path / "club.toml").write_text('as_of = 2023-07-01\n[subscriptions]\npath = "s.csv"')
    clv("run", tmp_path / "club.toml", "--out", out := tmp_path / "out")
    assert query(out, "SELECT driver FROM retention_drivers WHERE rank = 1 AND is_clear")["driver"][0] == "plan"
    assert query(out, "FROM engagement_backtest")["auc"].mean() > 0.65
    left = exported(out, tmp_path, "win-back")
    assert len(left) == (end < "2023-07-01").sum()
    assert set(left["rfm_segment"]) == {"Lost"}
    moves = query(out, "FROM segment_moves WHERE from_segment NOT IN ('Lost', 'Not yet a customer')")
    there = (start < np.datetime64("2023-04-01")) & ~(end < "2023-04-01")
    assert moves["customers"].sum() == there.sum()
    assert moves.query("to_segment == 'Lost'")["customers"].sum() == (there & (end < "2023-07-01")).sum()
    assert "Chance of leaving" in clv("customer", exported(out, tmp_path, "at-risk")["customer_id"][0], "--out", out)


@pytest.mark.slow
def test_somebody_who_buys_and_subscribes_has_a_segment_and_a_value_as_each(tmp_path):
    simulated_orders(300).query("date < '2023-07-01'").to_csv(tmp_path / "orders.csv", index=False)
    subscribers = simulate_subscribers(400, as_of=date(2023, 7, 1), months=6).assign(customer_id=range(400))
    subscribers.to_csv(tmp_path / "s.csv", index=False)
    (tmp_path / "both.toml").write_text('[transactions]\npath = "orders.csv"\n[subscriptions]\npath = "s.csv"')
    clv("run", tmp_path / "both.toml", "--out", out := tmp_path / "out")
    assert query(out, "SELECT count(subscriber_segment) AS n FROM customer_segments")["n"][0] == 400
    assert query(out, "FROM equity_breakdown WHERE dimension = 'segment' AND level = '(unknown)'").empty
    assert set(query(out, "FROM segment_moves")["business"]) == {"transactions", "subscriptions"}
    assert len(exported(out, tmp_path, "lost", "--subscribers")) == subscribers["end_date"].count()
    both = "SELECT customer_id, b.clv, s.clv FROM customer_scores b JOIN subscription_scores s USING (customer_id)"
    who, *values = query(out, f"{both} WHERE s.clv BETWEEN 1 AND 999 AND b.clv BETWEEN 1 AND 999").iloc[0]
    as_buyer, as_subscriber = clv("customer", who, "--out", out).split("As a subscriber")
    assert f"{values[0]:.2f}" in as_buyer
    assert f"{values[1]:.2f}" in as_subscriber


def test_a_few_subscribers_with_no_revenue_and_no_outlier_still_get_a_report(tmp_path):
    rows = {"customer_id": range(40), "tenure": np.arange(40) % 10, "churned": np.arange(40) % 3 == 0}
    pd.DataFrame(rows).to_csv(tmp_path / "s.csv", index=False)
    (tmp_path / "club.toml").write_text('[subscriptions]\npath = "s.csv"')
    clv("run", tmp_path / "club.toml", "--out", out := tmp_path / "out")
    assert query(out, "FROM customer_outliers").empty
    assert len(exported(out, tmp_path, "win-back")) == 14


# Last, since Dagster warns if it runs while Playwright's event loop is open.
@pytest.mark.slow
@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_every_chart_is_drawn_with_users_text_as_text(out, browser, viewport):
    with open_report(browser, out / "report.html", viewport) as page:
        unfold(page)
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
        assert SCRIPT in page.locator("#value-by-attribute .ytick").all_text_contents()
