"""A simulated shop that grows and has a season, with channels, their spend, and the prospects who never bought."""

from pathlib import Path

import numpy as np
import pandas as pd

from clv_assets.core.settings.prospects import STAGES

FIRST_DAY, DAYS = pd.Timestamp("2022-01-01"), 1096
# Each channel's share of prospects, its lift to converting and to the rate of buying, and its cost a prospect.
CHANNELS = pd.DataFrame(
    [(0.35, 0.1, 0.0, 9.0), (0.35, -0.4, -0.5, 10.0), (0.2, 0.2, 0.1, 0.0), (0.1, 0.6, 0.4, 8.0)],
    index=["search", "social", "organic", "referral"],
    columns=["share", "converting", "buying", "cost"],
)
PRICES = {"Coffee beans": 34, "Tea": 28, "Grinder": 75, "Gift box": 55}

PROJECT = """\
name = "Simulated shop"
about = "Simulated data: a growing coffee shop with a Christmas peak. No real customer or firm is in it."
currency = "EUR"

[transactions]
path = "orders.csv"
first_order_by = ["product", "discount_code", "country"]

[customers]
path = "customers.csv"
channel = "channel"

[prospects]
path = "prospects.csv"
prospect_id = "prospect_id"
customer_id = "customer_id"
stage = "stage"
referred_by = "referred_by"
value = "first_year_revenue"
# The welcome offer was sent at random, so it moves conversion and not value.
conversion_features = ["channel", "pages_viewed", "age", "welcome_offer"]
value_features = ["channel", "pages_viewed", "age"]

[value]
margin = 0.40

[acquisition.spend]
path = "spend.csv"

[valuation]
annual_fixed_costs = 50_000
tax_rate = 0.25
net_cash = 40_000
terminal_growth = 0.02

[retention_offer]
cost = 4
save_rate = 0.15

[[deals]]
name = "Podcast sponsorship"
cost = 12_000
audience = 200_000
reach = 0.5
conversion = 0.002

[[deals]]
name = "Voucher site"
cost = 30_000
audience = 1_000_000
reach = 0.2
conversion = 0.003
order_value = 20
"""


def write(folder: Path) -> None:
    rng = np.random.default_rng(0)
    prospects = _prospects(rng, 15_000)
    customers = prospects[prospects["stage"] == STAGES[-1]].reset_index(drop=True)
    orders = _orders(rng, customers)

    first_year = orders[orders["day"] < orders["joined"] + 365].groupby("customer_id")["amount"].sum()
    # Only a full first year can be learnt from. Later prospects are still scored.
    prospects["first_year_revenue"] = prospects["customer_id"].map(first_year).where(prospects["day"] < DAYS - 365)
    spend = prospects.assign(month=_dates(prospects["day"]).dt.strftime("%Y-%m-01"))
    spend = spend.assign(amount=spend["channel"].map(CHANNELS["cost"])).groupby(["month", "channel"])["amount"].sum()

    guests = rng.random(len(orders)) < 0.04
    orders = pd.concat([orders, orders[guests].assign(customer_id=None)]).sort_values("day", kind="stable")
    orders.insert(0, "date", _dates(orders.pop("day")))
    orders.drop(columns="joined").to_csv(folder / "orders.csv", index=False)
    customers[["customer_id", "channel", "age"]].to_csv(folder / "customers.csv", index=False)
    prospects.drop(columns=["day", "keenness"]).round(2).to_csv(folder / "prospects.csv", index=False)
    spend.to_csv(folder / "spend.csv")
    (folder / "project.toml").write_text(PROJECT)


def _dates(days: pd.Series) -> pd.Series:
    return FIRST_DAY + pd.to_timedelta(days, "D")


def _season(days: np.ndarray) -> np.ndarray:
    """Between about a half and, in early December, 1."""
    return 0.5 + 0.5 * np.exp(4 * (np.cos(2 * np.pi * (days - 338) / 365.25) - 1))


def _prospects(rng: np.random.Generator, count: int) -> pd.DataFrame:
    demand = _season(np.arange(DAYS)) * 1.3 ** (np.arange(DAYS) / 365.25)
    people = pd.DataFrame(
        {
            "prospect_id": [f"P{number:05}" for number in range(count)],
            "day": np.sort(rng.choice(DAYS, count, p=demand / demand.sum())),
            "channel": rng.choice(CHANNELS.index, count, p=CHANNELS["share"]),
            "pages_viewed": 1 + rng.poisson(3, count),
            "age": rng.integers(18, 70, count),
            "welcome_offer": rng.integers(0, 2, count),
            "keenness": rng.normal(size=count),  # never recorded: it is what the selection model corrects for
        }
    )
    seen = people["channel"].map(CHANNELS["converting"]) + 0.2 * people["pages_viewed"] + 0.9 * people["welcome_offer"]
    people["stage"] = np.array(STAGES)[np.digitize(seen + people["keenness"], [0.2, 0.8, 1.3, 1.7, 2.0])]
    converted = people["stage"] == STAGES[-1]
    people["customer_id"] = ("C" + converted.cumsum().astype(str).str.zfill(5)).where(converted)
    referrer = np.ceil(converted.cumsum().shift(fill_value=0) * rng.random(count)).astype(int)
    referred = (people["channel"] == "referral") & (referrer > 0)
    return people.assign(referred_by=("C" + referrer.astype(str).str.zfill(5)).where(referred))


def _orders(rng: np.random.Generator, customers: pd.DataFrame) -> pd.DataFrame:
    count, joined = len(customers), customers["day"].to_numpy()
    product = rng.choice(list(PRICES), count, p=[0.45, 0.2, 0.15, 0.2])
    lift = customers["channel"].map(CHANNELS["buying"]) + 0.4 * customers["keenness"] + 0.08 * customers["pages_viewed"]
    daily_rate = rng.gamma(2, 0.004, count) * np.exp(lift.to_numpy()) * np.where(product == "Gift box", 0.4, 1)
    active_days = np.minimum(400 * rng.pareto(1.2, count), DAYS - joined)

    again = np.repeat(np.arange(count), rng.poisson(daily_rate * active_days))
    day = (joined[again] + rng.random(len(again)) * active_days[again]).astype(int)
    kept = rng.random(len(day)) < _season(day)
    who = np.r_[np.arange(count), again[kept]]
    products = pd.Series(np.r_[product, rng.choice(list(PRICES), kept.sum(), p=[0.6, 0.25, 0.03, 0.12])])
    first_discount = (np.arange(len(who)) < count) & (customers["welcome_offer"].to_numpy()[who] == 1)
    basket = rng.gamma(12, 1 / 12, count)[who] * rng.gamma(8, 1 / 8, len(who))
    orders = pd.DataFrame(
        {
            "customer_id": customers["customer_id"].to_numpy()[who],
            "day": np.r_[joined, day[kept]],
            "joined": joined[who],
            "amount": (products.map(PRICES) * basket * np.where(first_discount, 0.95, 1)).round(2),
            "product": products,
            "discount_code": np.where(first_discount, "WELCOME5", ""),
            "country": rng.choice(["Germany", "France", "Austria"], count, p=[0.6, 0.25, 0.15])[who],
        }
    )
    returned = orders[rng.random(len(orders)) < 0.02]
    refunds = returned.assign(day=returned["day"] + 10, amount=-returned["amount"])
    return pd.concat([orders, refunds[refunds["day"] < DAYS]], ignore_index=True)
