from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from clv_assets.core.sql import Query
from clv_assets.models import ParetoNBD
from clv_assets.models.value import DAYS_PER_MONTH
from clv_assets.purchases.history import History

START = pd.Timestamp("2020-01-01")


@pytest.fixture(scope="session")
def history_of():
    def history_of(lines, as_of=None):
        typed = "SELECT customer_id::VARCHAR AS customer_id, day::DATE AS day, amount::DECIMAL(18, 4) AS amount FROM it"
        return History.from_lines(Query(typed, it=lines).table(), as_of and pd.Timestamp(as_of).date())

    return history_of


@pytest.fixture(scope="session")
def cdnow():
    path = files("lifetimes") / "datasets" / "CDNOW_sample.txt"
    log = pd.read_csv(path, sep=r"\s+", names=["master_id", "customer_id", "day", "cds", "amount"], dtype=str)
    return log.assign(day=pd.to_datetime(log["day"]))[["customer_id", "day", "amount"]]


@pytest.fixture(scope="session")
def buyers():
    """How simulated customers behave: not as the BG/NBD that the forecast starts from."""
    return ParetoNBD.from_params(r=0.8, alpha=50, s=1, beta=300)


@pytest.fixture(scope="session")
def simulated_log(buyers):
    def simulated_log(per_month, months_before_log=0):
        """Orders of 10 from 2020 on, by customers who join at these monthly rates."""
        rng = np.random.default_rng(0)
        month = np.repeat(np.arange(len(per_month)) - months_before_log, rng.poisson(per_month))
        joined = (month + rng.random(len(month))) * DAYS_PER_MONTH
        again = buyers.simulate_purchases(len(joined), (len(per_month) - months_before_log) * DAYS_PER_MONTH - joined)
        time = np.r_[joined, joined[again["customer_id"]] + again["days_since_first"]]
        log = pd.DataFrame({"customer_id": np.r_[np.arange(len(joined)), again["customer_id"]], "amount": 10})
        return log.assign(day=START + pd.to_timedelta(np.floor(time), "D"))[time >= 0]

    return simulated_log
