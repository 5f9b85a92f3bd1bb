"""Simulated baskets of a grocer, whose customers drift between brands of coffee."""

from pathlib import Path

import numpy as np
import pandas as pd

PROJECT = """\
name = "Coffee brand (simulated)"
about = "Simulated baskets. No real shop, brand or household is behind these numbers."
currency = "EUR"

[transactions]
path = "simulated_baskets.parquet"
customer_id = "customer_id"
date = "day"
amount = "amount"
brand = "brand"
category = "category"

[brand]
target = ["Brand A"]
categories = ["Ground coffee"]
competing_categories = ["Tea"]
signal_categories = ["Pod machines"]
"""

FIRST_MONTH = np.datetime64("2024-01")
# Each month a household is loyal, a switcher, with the rivals, or out of the category.
START = [0.3, 0.3, 0.25, 0.15]
DRIFT = np.array([[0.95, 0.04, 0.01, 0], [0.04, 0.9, 0.05, 0.01], [0.01, 0.03, 0.95, 0.01], [0.02, 0.02, 0.02, 0.94]])
COFFEE_IN_BASKET, BRAND_SHARE = np.array([0.55, 0.5, 0.5, 0.02]), np.array([0.97, 0.45, 0.02, 0.3])
OUT_OF_CATEGORY = 3
# Half of those who buy a pod machine give up ground coffee two months later.
POD_MACHINE_A_MONTH, GIVE_UP = 0.02, 0.5
# Price, and the chance of being in a basket in each of the four states.
OTHER_GOODS = {
    "Tea": (2.5, [0.08, 0.15, 0.12, 0.3]),
    "Biscuits": (2.0, [0.35, 0.2, 0.15, 0.15]),
    "Bread": (2.2, [0.6] * 4),
    "Milk": (1.3, [0.55] * 4),
    "Fruit": (4.0, [0.45] * 4),
    "Cleaning": (5.0, [0.12] * 4),
}


def write(folder: Path) -> None:
    simulate_baskets(households=1500, months=24).to_parquet(folder / "simulated_baskets.parquet")
    (folder / "project.toml").write_text(PROJECT)


def simulate_baskets(households: int, months: int, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    arrival = rng.integers(-months, months, households).clip(0)
    departure, visits_a_month = arrival + rng.exponential(80, households), rng.gamma(4, 0.75, households)
    appetite = rng.lognormal(0, 0.3, households)
    pod_machine = rng.random((months, households)) < POD_MACHINE_A_MONTH
    state, parts = rng.choice(4, households, p=START), []
    for month in range(months):
        state = (rng.random((households, 1)) > DRIFT[state].cumsum(axis=1)[:, :-1]).sum(axis=1)
        if month >= 2:
            state[pod_machine[month - 2] & (rng.random(households) < GIVE_UP)] = OUT_OF_CATEGORY
        visits = rng.poisson(visits_a_month) * (arrival <= month) * (month <= departure)
        shopper = np.repeat(np.arange(households), visits)
        lines = _month_of_lines(rng, FIRST_MONTH + month, shopper, state[shopper], pod_machine[month][shopper])
        parts.append(lines.assign(amount=(lines["amount"] * appetite[lines["customer_id"]]).round(2)))
    baskets = pd.concat(parts, ignore_index=True)
    return baskets.assign(customer_id=baskets["customer_id"].map("H{:06}".format))


def _month_of_lines(
    rng: np.random.Generator, month: np.datetime64, shopper: np.ndarray, state: np.ndarray, pod_machine: np.ndarray
) -> pd.DataFrame:
    """The arrays have a value for each visit."""
    size, first, end = len(shopper), month.astype("datetime64[D]"), (month + 1).astype("datetime64[D]")
    visits = pd.DataFrame({"customer_id": shopper, "day": first + rng.integers((end - first).astype(int), size=size)})
    coffee = np.where(rng.random(size) < BRAND_SHARE[state], "Brand A", rng.choice(["Brand B", "Own label"], size))
    goods = [
        ("Ground coffee", coffee, 6.0, COFFEE_IN_BASKET[state]),
        ("Pod machines", "Brand C", 60.0, pod_machine & ~visits["customer_id"].duplicated()),
        *((name, "Own label", price, np.array(chances)[state]) for name, (price, chances) in OTHER_GOODS.items()),
    ]
    return pd.concat(
        visits.assign(category=name, brand=brand, amount=rng.gamma(12, price / 12, size))[rng.random(size) < chance]
        for name, brand, price, chance in goods
    )
