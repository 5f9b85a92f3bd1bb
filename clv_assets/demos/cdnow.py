"""The CDNOW log of Fader and Hardie, which lifetimes installs, and simulated subscribers."""

from importlib.resources import files
from pathlib import Path

import pandas as pd

from clv_assets.demos.subscribers import simulate_subscribers

PROJECT = """\
name = "CDNOW"
about = "Real orders of an online music shop, published by Peter Fader and Bruce Hardie. The subscribers are simulated."
currency = "USD"

[transactions]
path = "orders.csv"

[subscriptions]
path = "simulated_subscribers.csv"
"""


def write(folder: Path) -> None:
    log = pd.read_csv(str(files("lifetimes") / "datasets" / "CDNOW_master.txt"), sep=r"\s+", dtype=str)
    orders = {"customer_id": log["customer_id"], "date": pd.to_datetime(log["date"]), "amount": log["dollar_value"]}
    pd.DataFrame(orders).to_csv(folder / "orders.csv", index=False)
    simulate_subscribers().to_csv(folder / "simulated_subscribers.csv", index=False)
    (folder / "project.toml").write_text(PROJECT)
