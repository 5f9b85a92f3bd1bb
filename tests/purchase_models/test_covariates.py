import pandas as pd
import pytest

from clv_assets.core.sql import Query
from clv_assets.purchase_models.covariates import with_covariates

IDS = [f"{number:03}" for number in range(20)]


def customers(**columns):
    return Query("SELECT * FROM given", given=pd.DataFrame({"customer_id": IDS, **columns})).table()


def test_categories_become_columns_and_a_customer_without_a_row_is_average():
    rfm = pd.DataFrame({"customer_id": ["019", "unknown", *IDS[:-1]], "frequency": 1})
    known = customers(channel=["shop"] * 15 + ["web"] * 5, frequency=range(20), ignored=1)
    table, columns, _ = with_covariates(rfm, known, ["channel", "frequency"])
    assert columns == ["channel = web", "frequency (attribute)"]
    assert table[columns][:3].to_numpy().tolist() == [[1, 19], [pytest.approx(0.25), 9.5], [0, 0]]
    assert (table.frequency == 1).all()


def test_attributes_of_customers_not_yet_seen_change_nothing():
    rfm = pd.DataFrame({"customer_id": [*IDS[:10], "unknown"]})
    first, second = (with_covariates(rfm, customers(age=[*range(10), *[later] * 10]), ["age"])[0] for later in (0, 99))
    assert first.equals(second)


def test_ids_that_match_no_buyer_are_reported():
    _, columns, notes = with_covariates(pd.DataFrame({"customer_id": ["7"]}), customers(age=range(20)), ["age"])
    assert columns == []
    assert "Check the ids" in notes[0]
