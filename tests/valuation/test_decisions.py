import numpy as np
import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.project import load_project
from clv_assets.core.settings.valuation import Deal, Valuation
from clv_assets.core.settings.value import Value
from clv_assets.valuation.assets import DOMAIN
from clv_assets.valuation.deals import appraise
from clv_assets.valuation.firm import Outlook, sensitivity, terminal_growth, valuation_tables, value_firm
from clv_assets.valuation.intake import buyer_intake
from clv_assets.valuation.panel import read_panel

CAMPAIGN = Deal(name="Campaign", cost=2.3e6, audience=50e6, reach=0.8, conversion=0.02, order_value=3)
SMALL = Deal(name="Small", cost=100, audience=100, reach=0.5, conversion=0.2)
STEADY = pd.DataFrame({"orders": 1.0, "revenue": [8.0] * 12})


@pytest.mark.parametrize(("months", "worth"), [(12, 0.99e6), (60, 1.80e6)])
def test_800000_cdnow_customers_do_not_pay_for_a_deal_of_2_3_million(history_of, cdnow, months, worth):
    history = history_of(cdnow, "1997-10-01")
    customer = buyer_intake(read_panel(history, history.as_of), months).tables(history.as_of)["new_customer_value"]
    deal = appraise([CAMPAIGN], customer, Value(horizon_months=months, margin=0.17, annual_discount_rate=0.03)).iloc[0]
    assert deal["customers"] == pytest.approx(800_000)
    assert deal["value"] == pytest.approx(worth, rel=0.01)
    assert deal["npv"] == pytest.approx(deal["value"] - 2.3e6)
    assert np.isnan(deal["payback_months"])


def test_a_deal_worked_by_hand():
    terms = Value(horizon_months=12, margin=0.5, annual_discount_rate=0)
    deal = appraise([SMALL], STEADY, terms).iloc[0]  # 10 customers make a profit of 4 a month each
    assert deal[["value", "npv", "roi", "payback_months"]].tolist() == pytest.approx([480, 380, 3.8, 3])
    at_break_even = SMALL.model_copy(update={"conversion": deal["break_even_conversion"]})
    assert appraise([at_break_even], STEADY, terms)["npv"][0] == pytest.approx(0, abs=1e-9)


def test_without_a_margin_a_deal_shows_only_the_margin_it_needs():
    deal = appraise([SMALL], STEADY, Value(horizon_months=12, annual_discount_rate=0)).iloc[0]
    assert deal[["npv", "roi", "payback_months", "break_even_conversion"]].isna().all()
    assert deal["break_even_margin"] == pytest.approx(100 / 960)


def outlook(revenue, rate=0.1):
    return Outlook(np.asarray(revenue, float), np.zeros((len(revenue),) * 2), np.zeros(len(revenue)), 0.5, rate)


@pytest.mark.parametrize("months", [5, 12, 36, 100])
def test_a_steady_firm_is_a_perpetuity_whatever_the_horizon(months):
    settings = Valuation(annual_fixed_costs=240, tax_rate=0.25, net_cash=-50)
    a_month = 1.1 ** (-1 / 12)
    perpetuity = (50 - 20) * 0.75 * a_month**0.5 / (1 - a_month)
    assert value_firm(outlook([100] * months), settings, 0)["firm_value"] == pytest.approx(perpetuity - 50)


def test_a_dwindling_base_does_not_become_a_level_perpetuity():
    short, long = (outlook(100 * 0.6 ** (np.arange(months) / 12)) for months in (36, 240))
    assert terminal_growth(short, Valuation()) == pytest.approx(-0.4)
    values = [value_firm(it, Valuation(), terminal_growth(it, Valuation()))["firm_value"] for it in (short, long)]
    assert values[0] == pytest.approx(values[1])


def test_a_loss_earns_no_tax_back_and_has_no_terminal_value():
    parts = value_firm(outlook([100] * 24), Valuation(annual_fixed_costs=1200, tax_rate=0.3), 0)
    assert (parts["tax"], parts["terminal_value"]) == (0, 0)


def test_sensitivities_point_the_right_way():
    ahead = Outlook(np.full(36, 100.0), np.triu(np.full((36, 36), 5.0)), np.full(36, 10.0), 0.5, 0.1)
    table = sensitivity(ahead, Valuation(annual_fixed_costs=100))
    slopes = table["firm_value_change"] / table["change"]
    assert set(table["driver"][slopes > 0]) == {"retention", "new_customers", "margin"}
    assert set(table["driver"][slopes < 0]) == {"acquisition_cost", "discount_rate"}


def test_without_a_margin_the_firm_is_not_valued():
    revenue = Outlook(np.full(12, 100.0), np.zeros((12, 12)), np.full(12, 10.0), 1, 0.1)
    (table,) = valuation_tables(revenue, Valuation(annual_fixed_costs=240), has_margin=False).values()
    assert table.to_numpy().tolist() == [["break_even_margin", pytest.approx(0.3)]]


DEAL = '[[deals]]\nname = "A"\ncost = 1\naudience = 9\nreach = 0.5\nconversion = 0.1\n'


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("[valuation]\nterminal_growth = 0.1", "terminal_growth.*annual_discount_rate"),
        ("[value]\nannual_discount_rate = 0\n[valuation]", "terminal_growth.*annual_discount_rate"),
        ("[valuation]\ntax_rate = 25", "tax_rate"),
        ("[retention_offer]\ncost = 1\nsave_rate = 15", "save_rate"),
        ("[acquisition]\nchannel_costs.search = -1", "channel_costs"),
        (DEAL.replace("0.5", "80"), "reach"),
        (DEAL.replace("0.1", "2"), "conversion"),
        (DEAL * 2, 'name "A"'),
    ],
)
def test_an_impossible_setting_is_named(tmp_path, settings, named):
    (path := tmp_path / "project.toml").write_text(f'[transactions]\npath = "orders.csv"\n{settings}')
    with pytest.raises(InputError, match=named):
        DOMAIN.assets(load_project(path))
