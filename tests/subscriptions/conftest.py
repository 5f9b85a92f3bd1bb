import tempfile
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from clv_assets.core.project import Project
from clv_assets.core.settings.value import Value
from clv_assets.core.sql import Query
from clv_assets.core.store import Outputs
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.drivers import PUBLISHED, survival_fits
from clv_assets.subscriptions.gathering import contracts_of, gather
from clv_assets.subscriptions.reading import read_subscriptions
from clv_assets.subscriptions.scores import score


@pytest.fixture(scope="session")
def telco(public_data):
    names = {"customerID": "customer_id", "tenure": "tenure_months", "MonthlyCharges": "monthly_revenue"}
    table = pd.read_csv(public_data / "telco.csv", na_values=" ").rename(columns=names).set_index("customer_id")
    return table.assign(churned=table.pop("Churn") == "Yes")


@pytest.fixture(scope="session")
def telco_attributes(telco):
    return list(telco.columns.drop(["tenure_months", "churned", "TotalCharges"]))


@pytest.fixture
def subscribe(tmp_path):
    """Takes a table as its export, and gives what the `subscriptions` and `subscribers` assets make of it."""

    def subscribe(table, as_of=None, **settings):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        table.to_csv(folder / "export.csv", index=False)
        project = Project(subscriptions={"path": str(folder / "export.csv"), **settings}, as_of=as_of)
        read = stored(read_subscriptions(project), folder / "subscriptions")
        gathered = stored(gather(project, read, None), folder / "subscribers")
        said = " ".join([*read.df("notes")["note"], *gathered.df("notes")["note"]])
        return SimpleNamespace(
            read=read, gathered=gathered, base=Base.of(gathered), contracts=contracts_of(project, read, None), said=said
        )

    return subscribe


@pytest.fixture(scope="session")
def scored():
    def scored(base, **value):
        return score(survival_fits(base)[PUBLISHED].model, base.subscribers, Value(**value))

    return scored


def stored(tables, folder):
    folder.mkdir()
    for name, rows in tables.items():
        if isinstance(rows, pd.DataFrame) and any(rows.index.names):
            rows = rows.reset_index()
        Query("SELECT * FROM given", given=rows).table().path.rename(folder / f"{name}.parquet")
    return Outputs(folder)
