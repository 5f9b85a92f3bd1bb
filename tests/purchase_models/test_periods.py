from datetime import date
from importlib.resources import files

import pandas as pd
import pytest

from clv_assets.core.sql import Query
from clv_assets.models import BetaGeoBetaBinomial
from clv_assets.purchase_models.periods import next_opportunity, period_rfm


def purchases(rows):
    log = pd.DataFrame(rows, columns=["customer_id", "day"])
    return Query("SELECT customer_id, CAST(day AS DATE) AS day FROM log", log=log).table()


@pytest.mark.parametrize("as_of", [date(2002, 1, 1), date(2001, 6, 16), date(2002, 6, 15)])
def test_a_log_of_june_donations_gives_the_estimates_of_fader_hardie_shang_2010(as_of):
    donors = pd.read_csv(files("lifetimes") / "datasets/donations.csv")
    donors = donors.loc[donors.index.repeat(donors.weights)].reset_index()
    rows = [
        (str(donor.Index), f"{1995 + year}-06-15")
        for donor in donors.itertuples()
        for year in [*range(donor.frequency), donor.recency]
    ]
    model = BetaGeoBetaBinomial().fit(period_rfm(purchases(rows), as_of, "year"))
    assert model.log_likelihood_ == pytest.approx(-33225.58, abs=0.005)


def test_a_month_counts_once_and_only_when_it_is_over():
    days = ["2023-11-30", "2023-12-01", "2023-12-20", "2024-02-29", "2024-04-02", "2024-05-05"]
    log = purchases([*(("a", day) for day in days), ("b", "2024-03-31"), ("c", "2024-04-01")])
    assert next_opportunity(log, date(2024, 4, 10), "month") == date(2024, 4, 1)
    assert period_rfm(log, date(2024, 4, 10), "month").T.to_dict("list") == {"a": [2, 3, 4], "b": [0, 0, 0]}
