from importlib.resources import files

import numpy as np
import pandas as pd
import pytest


def _rfm(log, as_of):
    """A summary in pandas, so that the estimators' tests do not rest on our SQL."""
    days = log[log.date < as_of].groupby(["customer_id", "date"], as_index=False).amount.sum()
    customers = days.groupby("customer_id")
    first, gaps = customers.date.min(), customers.date.diff().dt.days
    return pd.DataFrame(
        {
            "first_purchase": first,
            "frequency": customers.size() - 1,
            "recency_days": (customers.date.max() - first).dt.days,
            "age_days": (pd.Timestamp(as_of) - first).dt.days - 1,
            "monetary_value": days[gaps.notna()].groupby("customer_id").amount.mean(),
            "mean_purchase_value": customers.amount.mean(),
            "log_gap_sum": np.log(gaps).groupby(days.customer_id).sum(),
        }
    )


@pytest.fixture(scope="session")
def cdnow_orders():
    names = ["master_id", "customer_id", "date", "discs", "amount"]
    return pd.read_csv(files("lifetimes") / "datasets/CDNOW_sample.txt", sep=r"\s+", names=names, parse_dates=["date"])


@pytest.fixture(scope="session")
def cdnow(cdnow_orders):
    return _rfm(cdnow_orders, "1997-10-01")


@pytest.fixture(scope="session")
def donations():
    table = pd.read_csv(files("lifetimes") / "datasets/donations.csv")
    table = table.rename(columns={"recency": "recency_periods", "periods": "age_periods"})
    return table.loc[table.index.repeat(table.pop("weights"))].reset_index(drop=True)


@pytest.fixture(scope="session")
def apparel(public_data):
    log = pd.read_csv(public_data / "apparel.csv", header=0, names=["customer_id", "date", "amount"], parse_dates=[1])
    return _rfm(log, "2007-01-01").join(pd.read_csv(public_data / "apparel_customers.csv", index_col="Id"))


@pytest.fixture(scope="session")
def grocery(public_data):
    log = pd.read_csv(public_data / "grocery.csv", header=0, names=["customer_id", "date"], parse_dates=[1])
    return _rfm(log.assign(amount=1), "2007-01-01")


@pytest.fixture(scope="session")
def histories():
    def histories(*rows, unit="days"):
        return pd.DataFrame(rows, columns=["frequency", f"recency_{unit}", f"age_{unit}"])

    return histories
