"""The CDNOW log of Fader and Hardie, which lifetimes installs, and simulated subscribers."""

from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

from clv_assets.demos.subscribers import simulate_subscribers

PROJECT = """\
name = "CDNOW, with simulated subscribers"
about = "The buyers are real: an online music shop's, published by Peter Fader and Bruce Hardie. The subscribers are \
simulated. Customer equity and the whole business add the two, so those figures are partly simulated."
currency = "USD"

[transactions]
path = "orders.csv"

[subscriptions]
path = "simulated_subscribers.csv"
"""


def write(folder: Path) -> None:
    # Found without importing lifetimes, which is slow to load.
    source = distribution("lifetimes").locate_file("lifetimes/datasets/CDNOW_master.txt")
    log = pd.read_csv(str(source), sep=r"\s+", dtype=str)
    orders = {"customer_id": log["customer_id"], "date": pd.to_datetime(log["date"]), "amount": log["dollar_value"]}
    pd.DataFrame(orders).to_csv(folder / "orders.csv", index=False)
    simulate_subscribers().to_csv(folder / "simulated_subscribers.csv", index=False)
    (folder / "project.toml").write_text(PROJECT)
