"""A purchase model chases the season: it takes part of a busy spell for a change in its customers."""

import numpy as np
import pandas as pd

from clv_assets.forecasts.season import HALVES_A_YEAR

MEMORY_MONTHS = 4  # Over which it forgets the spell again.


def unforeseen_season(periods: pd.DataFrame) -> np.ndarray:
    """The matrix that turns a season into each half month's departure from the purchase model.

    Past months were forecast from their own start, and all the coming ones are forecast from today.
    """
    half, known = periods.half.to_numpy(), periods[periods.month < 0]
    start = np.where(periods.month < 0, half - half % 2, half[len(known)])
    halves_back = (start[:, None] - 1 - np.arange(HALVES_A_YEAR)) % HALVES_A_YEAR
    memory = np.exp(-halves_back / 2 / MEMORY_MONTHS)
    return np.eye(HALVES_A_YEAR)[half % HALVES_A_YEAR] - _share_chased(known) * memory / memory[0].sum()


def _share_chased(known: pd.DataFrame) -> float:
    """How far the model's pace has followed the sales of the months before, apart from the trend of both."""
    months = known.assign(ordinary=known.expected / known.pace).groupby(known.half // 2)
    age, pace = months.age.mean().to_numpy(), np.log(months.pace.mean().to_numpy())
    sold = np.log((months.purchases.sum() + 0.5) / (months.ordinary.sum() + 1)).to_numpy()
    trend = np.column_stack([np.ones(len(age)), age, np.log(age)])
    detrend = np.eye(len(age)) - trend @ np.linalg.pinv(trend)
    memory = np.tril(np.exp((age - age[:, None]) / MEMORY_MONTHS), -1) * np.expm1(1 / MEMORY_MONTHS)
    recent = detrend @ memory @ detrend @ sold
    # Held towards a half where sales have hardly moved, and so where it hardly matters.
    return float(np.clip((recent @ pace + 0.001) / (recent @ recent + 0.002), 0, 1))
