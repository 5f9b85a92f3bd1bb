"""80% ranges, for totals and for single customers."""

import numpy as np
from scipy.special import ndtri

LOW, HIGH = 0.1, 0.9
# Nothing in a history shows how far it can be stretched. These squared coefficients of variation grow with the
# months ahead: for a total, as a share of the months of history; for one customer's purchase rate, by the year.
TOTAL_DRIFT, CUSTOMER_DRIFT = 0.06**2, 0.3
YEARLY_SURPRISE = 0.1**2  # However long and calm the history, demand may move by so much in each year ahead.


def total_range(monthly: np.ndarray, covariance: np.ndarray, noise: float) -> tuple[float, float]:
    """For the sum of `monthly`. `covariance` is of the months' logarithms, and `noise` the customers' own variance."""
    total = monthly.sum()
    if total <= 0:
        return 0.0, 0.0
    spread = np.sqrt(monthly @ covariance @ monthly / total**2 + np.log1p(noise / total**2))
    # Chance alone leaves the mean where it is, and so puts the median below it.
    median = total / np.sqrt(1 + noise / total**2)
    return float(median * np.exp(ndtri(LOW) * spread)), float(max(median * np.exp(ndtri(HIGH) * spread), total))


def model_covariance(months: int, history_months: float, repeat_buyers: int) -> np.ndarray:
    """How far the purchase model itself may be off, on the log scale: more so far ahead, and learnt from few."""
    ahead = np.log1p(np.arange(months) / history_months)
    variance = (TOTAL_DRIFT + 1 / (repeat_buyers + 1)) * ahead + YEARLY_SURPRISE * np.arange(months) / 12
    return np.minimum.outer(variance, variance) + 1 / (repeat_buyers + 1)


def rate_variation(frequency: np.ndarray, months: float) -> np.ndarray:
    """The squared coefficient of variation of a buyer's purchase rate over the coming months."""
    return 1 / (frequency + 2) + CUSTOMER_DRIFT * np.log1p(months / 12)


def customer_range(
    amount: np.ndarray,
    purchases: np.ndarray,
    chance: np.ndarray,
    frequency: np.ndarray,
    months: int,
    order_variation: float,
) -> tuple[np.ndarray, np.ndarray]:
    """For an amount that is 0 without a purchase and gamma-distributed with one. The range includes its mean."""
    chance = np.maximum(chance, 1e-300)
    count = np.maximum(purchases / chance, 1)
    of_count = (count - 1 + rate_variation(frequency, months) * (count - 1) ** 2) / count**2
    of_mean_value = order_variation / (frequency + 1 + order_variation)
    variation = np.clip((1 + of_count + order_variation / count) * (1 + of_mean_value) - 1, 0, 4)

    def quantile(level: float) -> np.ndarray:
        among_buyers = np.maximum(1 - (1 - level) / chance, 0)
        # Wilson and Hilferty: a gamma's cube root is nearly normal.
        root = 1 - variation / 9 + ndtri(np.maximum(among_buyers, 1e-12)) * np.sqrt(variation) / 3
        return np.where(among_buyers > 0, amount / chance * np.maximum(root, 0) ** 3, 0)

    return np.minimum(quantile(LOW), amount), np.maximum(quantile(HIGH), amount)
