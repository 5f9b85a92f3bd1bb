import pandas as pd
import pytest

from tests.commands import clv, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    clv("demo", "shop", "--out", out := tmp_path_factory.mktemp("shop"))
    return out


def total(out, statement):
    return query(out, statement).iloc[0, 0]


def test_customers_add_up_to_existing_and_the_components_to_the_total(shop):
    equity = query(shop, "FROM customer_equity").set_index("component")
    assert equity.loc["existing"].tolist() == pytest.approx(
        query(shop, "SELECT count(*), sum(clv) FROM customer_scores").iloc[0].tolist()
    )
    assert (equity.loc["existing"] + equity.loc["future"]).tolist() == pytest.approx(equity.loc["total"].tolist())
    by_dimension = query(shop, "SELECT sum(value) AS value FROM equity_breakdown GROUP BY dimension")["value"]
    assert by_dimension.tolist() == pytest.approx([equity.loc["total", "value"]] * 4)


def test_months_add_up_to_equity_and_equity_to_the_firm(shop):
    months = query(shop, "FROM revenue_forecast ORDER BY month")
    cost = total(shop, "SELECT cost FROM channel_value WHERE channel = '(all)'")
    profit = 0.4 * (months["existing_revenue"] + months["new_revenue"]) - cost * months["new_customers"]
    equity = (profit / 1.1 ** ((months.index + 0.5) / 12)).sum()
    firm = query(shop, "FROM firm_valuation").set_index("metric")["value"]
    assert total(shop, "SELECT value FROM customer_equity WHERE component = 'total'") == pytest.approx(equity)
    assert firm["firm_value"] == pytest.approx(equity + firm[["fixed_costs", "tax", "terminal_value"]].sum() + 40_000)


def test_a_quarter_adds_up_its_months_and_has_a_narrower_range(shop):
    columns = "existing_revenue, new_revenue, total_revenue, total_high - total_low AS width"
    months = query(shop, f"SELECT {columns} FROM revenue_forecast ORDER BY month LIMIT 3").sum()
    quarter = query(shop, f"SELECT {columns} FROM revenue_totals WHERE horizon_months = 3").iloc[0]
    assert quarter.pop("width") < months.pop("width")
    assert quarter.tolist() == pytest.approx(months.tolist())


def test_past_months_tie_to_the_export(shop):
    exported = total(shop, f"SELECT sum(amount) FROM '{shop}/demos/shop/orders.csv'")
    assert total(shop, "SELECT sum(books_revenue) FROM revenue_history") == pytest.approx(exported)


def test_the_shop_shows_what_was_simulated(shop):
    assert "Simulated data" in (shop / "report.html").read_text()
    channels = query(shop, "SELECT channel FROM channel_value ORDER BY value")["channel"]
    assert (channels.iloc[0], channels.iloc[-1]) == ("social", "referral")
    assert total(shop, "SELECT ci_low FROM model_parameters WHERE parameter = 'inverse_mills_ratio'") > 0
    assert query(shop, "SELECT stage FROM funnel ORDER BY position")["stage"].tolist()[-2:] == [
        "repeat purchase",
        "advocacy",
    ]
    errors = "avg(abs(COLUMNS('expected_revenue|_rule') - actual_revenue))"
    ours, *rules = query(shop, f"SELECT {errors} FROM revenue_backtest WHERE horizon_months = 3").iloc[0]
    assert ours < min(rules)


def test_the_offers_targets_and_the_best_prospects_can_be_exported(shop, tmp_path):
    for name, table, condition in (
        ("retention-offer", "retention_targets", "worth_contacting"),
        ("prospects", "prospect_scores", "NOT converted"),
    ):
        clv("export", name, "--to", tmp_path / "list.parquet", "--out", shop, "--control", 0.1)
        listed = pd.read_parquet(tmp_path / "list.parquet").iloc[:, 0]
        assert listed.tolist() == query(shop, f"FROM {table} WHERE {condition} ORDER BY rank").iloc[:, 0].tolist()


def test_the_mroz_project_publishes_wooldridges_estimates(public_data, tmp_path):
    clv("run", public_data.parent / "projects" / "mroz.toml", "--out", tmp_path)
    fit = query(tmp_path, "FROM model_parameters WHERE model = 'acquisition_value'").set_index("parameter")
    fit = fit.loc[["intercept", "educ", "exper", "exper2", "inverse_mills_ratio"]]
    assert fit["estimate"].tolist() == pytest.approx([-0.578103, 0.109066, 0.043887, -0.000859, 0.032262], abs=1e-6)
    assert fit["std_error"].tolist() == pytest.approx([0.305006, 0.015523, 0.016261, 0.000439, 0.133625], abs=1e-6)
