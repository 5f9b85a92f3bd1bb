"""Drawing purchase times, and summarising them."""

import numpy as np
import pandas as pd


def purchase_times(
    window: np.ndarray, stages: np.ndarray, purchases: np.ndarray, k: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Customer and time of the first `purchases` k-th events, of `stages` events spread at random over `window`."""
    customer = np.repeat(np.arange(len(window)), purchases)
    # Sorted uniform times are partial sums of exponential gaps over their total, so the later events are one draw.
    gaps = pd.Series(rng.gamma(k, size=len(customer)))
    total = np.bincount(customer, gaps, len(window)) + rng.gamma(stages - k * purchases + 1)
    return customer, gaps.groupby(customer).cumsum().to_numpy() * (window / total)[customer]


def summarize_repeats(customer: np.ndarray, time: np.ndarray, customers: int) -> dict[str, np.ndarray]:
    """Frequency, time of the last purchase and log gaps, from repeat purchases sorted by customer and time."""
    last = np.zeros(customers)
    np.maximum.at(last, customer, time)
    gaps = np.where(np.diff(customer, prepend=-1) > 0, time, np.diff(time, prepend=0))
    return {
        "frequency": np.bincount(customer, minlength=customers),
        "last": last,
        "log_gap_sum": np.bincount(customer, np.log(np.maximum(gaps, 1e-12)), customers),
    }
