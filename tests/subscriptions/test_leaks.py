import numpy as np
import pandas as pd
import pytest

from clv_assets.subscriptions.leaks import DATE, DURATION, ID, OUTCOME, screen


def test_of_telcos_columns_only_total_charges_is_left_out(telco, telco_attributes):
    assert screen(telco, [*telco_attributes, "TotalCharges"]) == {"TotalCharges": DURATION}


def chance(table, seed=0):
    return np.random.default_rng(seed).random(len(table))


COLUMNS = {
    "tenure times price": (lambda t: t["TotalCharges"], DURATION),
    "tenure in bands": (lambda t: (t["tenure_months"] // 12).astype(str) + " years", DURATION),
    "year of joining": (lambda t: 2020 - np.minimum(t["tenure_months"] + t["churned"] * 40, 72) // 12, DURATION),
    "a reason from a fifth": (lambda t: t["PaymentMethod"].where(t["churned"] & (chance(t) < 0.2)), OUTCOME),
    "a reason or none": (lambda t: t["PaymentMethod"].where(t["churned"] & (chance(t) < 0.5), "none"), OUTCOME),
    "free text from some": (lambda t: t.index.to_series().where(t["churned"] & (chance(t) < 0.3)), OUTCOME),
    "zero once left": (lambda t: t["monthly_revenue"] * ~t["churned"], OUTCOME),
    "a score made afterwards": (lambda t: t["churned"] * 0.8 + chance(t), OUTCOME),
    "a day": (lambda t: pd.Series("2020-01-31", t.index), DATE),
    "a code for each": (lambda t: t.index, ID),
    "a row number": (lambda t: np.arange(len(t)), ID),
    "a strong but fair signal": (lambda t: np.where(chance(t) < 0.2 + 0.55 * t["churned"], "x", "y"), None),
    "a measurement": (chance, None),
}


@pytest.mark.parametrize("case", COLUMNS)
def test_values_decide_whatever_the_column_is_called(telco, case):
    make, reason = COLUMNS[case]
    assert screen(telco.assign(x=make(telco)), ["x"]).get("x") == reason


def test_names_decide_where_there_are_too_few_rows_to_tell(telco):
    names = ["churn_reason", "cancelledAt", "Customer Email", "Status", "marital_status", "PhoneService", "Plan Name"]
    table = telco.head(8).assign(**dict.fromkeys(names, "x"))
    assert list(screen(table, names)) == names[:4]
