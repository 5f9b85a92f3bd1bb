"""A log in which every line is a monthly payment leaves the buyers' assets nothing to do."""

import numpy as np
import pandas as pd
import pytest

from tests.commands import clv, query

pytestmark = pytest.mark.slow
PROJECT = """
[transactions]
path = "payments.csv"
brand = "brand"
category = "category"

[brand]
target = "Ours"
categories = "Coffee"
"""


def test_payers_are_valued_as_subscribers_and_still_followed_by_brand(tmp_path):
    rng, months = np.random.default_rng(0), pd.date_range("2024-01-01", periods=18, freq="MS")
    rows = [
        (payer, month + pd.Timedelta(days=payer % 28), 20, "Ours" if payer % 3 else "Theirs", "Coffee")
        for payer in range(1, 201)
        for month in months[payer % 9 :][: 3 + rng.geometric(0.1)]
    ]
    payments = pd.DataFrame(rows, columns=["customer_id", "date", "amount", "brand", "category"])
    payments.to_csv(tmp_path / "payments.csv", index=False)
    (tmp_path / "club.toml").write_text(PROJECT)
    clv("run", tmp_path / "club.toml", "--out", out := tmp_path / "out")
    assert "customer_scores" not in set(query(out, "SHOW TABLES").name)
    assert len(query(out, "FROM subscription_scores")) == len(query(out, "FROM brand_scores")) == 200
