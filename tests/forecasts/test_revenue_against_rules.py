import pytest

from benchmarks.revenue_forecast import errors
from tests.commands import clv


@pytest.mark.slow
@pytest.mark.parametrize("project", ["online_retail", "apparel"])
def test_the_next_quarters_revenue_is_forecast_better_than_by_last_year_or_last_month(public_data, tmp_path, project):
    clv("run", public_data.parent / "projects" / f"{project}.toml", "--out", tmp_path)
    ratios = errors(tmp_path).query("horizon_months == 3").set_index("rule")["ratio"]
    assert ratios[["last_month_rule", "last_year_rule"]].max() < 1
