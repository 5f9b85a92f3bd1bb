import numpy as np
import pandas as pd
import pytest
from scipy import stats

from clv_assets.core.sql import Query
from clv_assets.insights import relations
from clv_assets.insights.columns import groups
from clv_assets.insights.profile import Outliers, distributions, profile


def stored(frame):
    return Query("FROM frame", frame=frame).table()


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    columns = {
        "order_value": rng.lognormal(3, 1, 1000),
        "attribute:plan": rng.choice(["basic", "plus"], 1000, p=[0.8, 0.2]),
        "attribute:country": "NZ",
        "attribute:note": [f"note {number}" for number in range(1000)],
        "attribute:income": np.where(np.arange(1000) < 100, rng.normal(size=1000), np.nan),
        "attribute:joined": pd.date_range("2020-01-01", periods=1000),
        "attribute:blank": None,
    }
    return pd.DataFrame(columns).assign(customer_id=np.arange(1000).astype(str))


def test_the_profile_agrees_with_scipy(customers):
    table = profile(customers, stored(customers)).set_index("column_name")
    assert list(table["kind"]) == ["number", "category", "constant", "text", "number", "date", "empty"]
    assert table.at["income", "missing_share"] == 0.9
    assert table.at["plan", "mode"] == "basic"
    assert pd.isna(table.at["note", "mode"])
    row, values = table.loc["Mean purchase value"], customers["order_value"]
    assert row["skew"] == pytest.approx(stats.skew(values, bias=False))
    assert row["kurtosis"] == pytest.approx(stats.kurtosis(values, bias=False))
    assert row["outliers_z_score"] == (abs(stats.zscore(values, ddof=1)) > 3).sum()
    assert row["outliers_percentile"] == 20


def test_the_range_covers_customers_outside_the_sample(customers):
    row = profile(customers[:50], stored(customers)).iloc[0]
    assert [row["maximum"], row["mean"]] == pytest.approx(list(customers["order_value"].agg(["max", "mean"])))


def test_every_known_value_is_in_one_bin(customers):
    counted = distributions(customers).groupby("column_name")["customers"].sum()
    assert counted.to_dict() == {"Mean purchase value": 1000, "income": 100, "plan": 1000}


def test_a_customer_who_is_ordinary_in_each_column_can_be_a_multivariate_outlier():
    rng = np.random.default_rng(0)
    age = rng.uniform(100, 700, 500)
    table = pd.DataFrame({"age_days": [*age, 650], "purchases": [*(age / 20 * rng.lognormal(0, 0.05, 500)), 8]})
    table["customer_id"] = table.index.astype(str)
    flagged = Outliers.learn(table).flag(table).set_index("customer_id")
    assert list(flagged.index[flagged["multivariate"]]) == ["500"]
    assert not flagged.loc["500"].filter(like="columns_").any()


def test_equal_values_share_a_group():
    values = pd.Series([0] * 70 + list(range(1, 30)) + [None])
    assert pd.Series(groups(values)).value_counts(sort=False).to_dict() == {
        "0": 70,
        "1 to 4": 4,
        "5 to 29": 25,
        "(other)": 0,
        "(missing)": 1,
    }


def test_correlations_are_those_of_scipy(customers):
    table = customers.assign(clv=customers["order_value"] + 50 * customers["attribute:income"].fillna(0))
    found = relations.correlations(relations.variables(table)).set_index(["variable", "other_variable"])["correlation"]
    expected = stats.spearmanr(table["clv"], table["attribute:income"], nan_policy="omit").statistic
    assert found["CLV", "income"] == pytest.approx(expected)


def test_factor_analysis_recovers_planted_loadings_and_finds_none_in_noise():
    rng = np.random.default_rng(0)
    planted = np.array([[0.9, 0], [0.8, 0], [0.7, 0], [0, 0.7], [0, 0.6], [0, 0.6]])
    noise = rng.normal(size=(5000, 6))
    values = rng.normal(size=(5000, 2)) @ planted.T + noise * np.sqrt(1 - (planted**2).sum(axis=1))
    _, loadings = relations.factors(pd.DataFrame(np.exp(values)).rank())
    assert loadings.pivot(index="variable", columns="factor").to_numpy() == pytest.approx(planted, abs=0.05)
    assert not relations.factors(pd.DataFrame(noise).rank())[0]["kept"].any()


def test_among_many_attributes_only_one_that_goes_with_value_is_clear():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(["a", "b", "c"], (600, 40))).add_prefix("attribute:")
    table["clv"] = rng.lognormal(3, 1, 600) * np.where(table["attribute:7"] == "b", 3, 1)
    found = relations.attribute_outcomes(table)
    assert set(found["attribute"][found["is_clear"]]) == {"7"}


def test_value_and_retention_by_level_leave_out_tiny_groups():
    table = pd.DataFrame({"attribute:plan": ["a"] * 20 + ["b"] * 20 + ["c"] * 2, "clv": [10.0] * 20 + [30.0] * 22})
    table = table.assign(retained=table.index % 4 == 0, segment=np.where(table.index < 30, "Loyal", "New"))
    found = relations.attribute_outcomes(table).set_index(["segment", "level"])[["customers", "mean_clv", "retention"]]
    assert list(found.loc["all", "b"]) == [20, 30, 0.25]
    assert list(found.loc["Loyal", "b"]) == [10, 30, 0.3]
    assert pd.isna(found.loc["all", "c"]["mean_clv"])
