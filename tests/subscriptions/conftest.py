import pandas as pd
import pytest


@pytest.fixture(scope="session")
def telco(public_data):
    names = {"customerID": "customer_id", "tenure": "tenure_months", "MonthlyCharges": "monthly_revenue"}
    table = pd.read_csv(public_data / "telco.csv", na_values=" ").rename(columns=names).set_index("customer_id")
    return table.assign(churned=table.pop("Churn") == "Yes")


@pytest.fixture(scope="session")
def telco_attributes(telco):
    return list(telco.columns.drop(["tenure_months", "churned", "TotalCharges"]))
