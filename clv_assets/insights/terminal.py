"""One customer, for the terminal."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clv_assets.core.results import Results
from clv_assets.forecasts.dates import HORIZONS
from clv_assets.insights.one_customer import Customer

LATEST_ROWS, CHART_WIDTH, CHART_HEIGHT = 15, 64, 5
_BLOCKS = " ▁▂▃▄▅▆▇█"
_DAY, _PERCENT = "{:%Y-%m-%d}".format, "{:.0%}".format


def describe(results: Results, customer_id: str, out: Path, whole_history: bool = False) -> Iterator[str]:
    customer = Customer.find(results, customer_id)
    yield f"Customer {customer_id}" + (f", as of {results.as_of}" if results.as_of else "")
    for role, facts in customer.roles.items():
        if len(customer.roles) > 1:
            yield f"\nAs a {role}"
        yield from _standing(facts, results.money)
        yield from _forecast(facts, results.money)
        if role == "buyer":
            yield from _past(customer, results, out, whole_history)


def _past(customer: Customer, results: Results, out: Path, whole_history: bool) -> Iterator[str]:
    if found := customer.p_alive_path(results, out):
        yield f"\nP(alive) over time, by the {found[0]} model alone (^ marks purchases)"
        yield from chart(found[1])
    if count := len(customer.history):
        shown = customer.history if whole_history else customer.history.tail(LATEST_ROWS)
        yield "\nHistory" + (f": the latest {len(shown)} of {count:,} (--all shows all)" if count > len(shown) else "")
        for day, kind, amount in shown.itertuples(index=False):
            yield f"  {_DAY(day)}  {kind:<9}{'' if pd.isna(amount) else results.money(amount):>14}".rstrip()


def _standing(facts: dict[str, Any], money: Callable[[float], str]) -> Iterator[str]:
    lines: dict[str, tuple[str, Callable[[Any], str]]] = {
        "rfm_segment": ("Segment", str),
        "cluster": ("Cluster", str),
        "engagement_score": ("Engagement", "{:.0f} of 100".format),
        "first_purchase": ("First purchase", _DAY),
        "last_purchase": ("Last purchase", _DAY),
        "frequency": ("Purchases", lambda repeats: f"{repeats + 1:,}"),
        "net_revenue": ("Revenue to date", money),
        "churned": ("Subscription", lambda churned: "ended" if churned else "active"),
        "tenure_months": ("Tenure", "{:.1f} months".format),
        "monthly_revenue": ("Monthly revenue", money),
        "risk_reasons": ("What raises the risk", str),
        "status": ("Status", str),
        "last_brand_purchase": ("Last bought the brand", _DAY),
        "p_churn": ("Chance of lapsing", _PERCENT),
        "p_alive": ("P(alive)", _PERCENT),
        "next_purchase_date": ("Next purchase, if any", "around {:%Y-%m-%d}".format),
        "clv": ("CLV", money),
        "clv_low": ("  80% range", lambda low: f"{money(low)} to {money(facts['clv_high'])}"),
        "brand_clv": ("Brand CLV", money),
        "value_if_retained": ("Value if retained", money),
        "value_at_risk": ("Value at risk", money),
    }
    return (f"  {name:<23}{write(facts[column])}" for column, (name, write) in lines.items() if column in facts)


def _forecast(facts: dict[str, Any], money: Callable[[float], str]) -> Iterator[str]:
    rows: dict[str, tuple[str, Callable[[Any], str]]] = {
        "p_purchase": ("Chance of a purchase", _PERCENT),
        "p_churn": ("Chance of leaving", _PERCENT),
        "expected_purchases": ("Expected purchases", "{:.2f}".format),
        "expected_revenue": ("Expected revenue", money),
    }
    if not any(f"{prefix}_12m" in facts for prefix in rows):
        return
    yield f"\n{'Forecast':<25}" + "".join(f"{f'{months} month' + 's' * (months > 1):>14}" for months in HORIZONS)
    for prefix, (name, write) in rows.items():
        cells = [facts.get(f"{prefix}_{months}m") for months in HORIZONS]
        if any(cell is not None for cell in cells):
            yield f"  {name:<23}" + "".join(f"{'' if cell is None else write(cell):>14}" for cell in cells)


def chart(path: pd.DataFrame) -> Iterator[str]:
    """Each column is P(alive) at the end of an equal stretch of time."""
    stretches = path.groupby(np.arange(len(path)) * min(CHART_WIDTH, len(path)) // len(path))
    eighths = (stretches["p_alive"].last() * CHART_HEIGHT * 8).round().astype(int)
    for row in reversed(range(CHART_HEIGHT)):
        yield f"  {(row + 1) / CHART_HEIGHT:>4.0%} |" + "".join(_BLOCKS[it] for it in (eighths - 8 * row).clip(0, 8))
    yield " " * 8 + "".join("^" if bought else "-" for bought in stretches["purchased"].any())
    yield " " * 8 + f"{_DAY(path.index[0])} " + f"{_DAY(path.index[-1])}".rjust(len(eighths) - 11)
