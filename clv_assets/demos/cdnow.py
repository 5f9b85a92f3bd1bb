"""The CDNOW log of Fader and Hardie, which lifetimes installs."""

from importlib.resources import files
from pathlib import Path

import pandas as pd

PROJECT = """\
name = "CDNOW"
about = "Real orders of an online music shop, published by Peter Fader and Bruce Hardie."
currency = "USD"

[transactions]
path = "orders.csv"
"""


def write(folder: Path) -> None:
    log = pd.read_csv(str(files("lifetimes") / "datasets" / "CDNOW_master.txt"), sep=r"\s+", dtype=str)
    orders = {"customer_id": log["customer_id"], "date": pd.to_datetime(log["date"]), "amount": log["dollar_value"]}
    pd.DataFrame(orders).to_csv(folder / "orders.csv", index=False)
    (folder / "project.toml").write_text(PROJECT)
