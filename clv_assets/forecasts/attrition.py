"""How fast today's customers fall away, where their few purchases cannot say."""

import numpy as np

HALF_LIFE_MONTHS = 12  # Of a new customer, as the simple model has it.
TELLING_REPEATS = 3  # With so many repeat purchases a repeat buyer, the fitted decline counts for half.
TELLING_MONTHS = 6  # Beyond so much history, the doubt shrinks: the older customers have shown the decline itself.


def usual_attrition(pace: np.ndarray, history_months: float, frequency: np.ndarray) -> np.ndarray:
    """Factors that draw the decline in `pace`, the orders a day in each month ahead, towards a usual one.

    After one or two purchases, a slow customer looks like one who has left. The fit then finds no dropout at all or
    far too much, which matters little for a quarter and decides a three-year value.
    """
    repeats = frequency[frequency > 0].mean()
    doubt = min(1, TELLING_MONTHS / history_months) / (1 + (repeats / TELLING_REPEATS) ** 2)
    # The longer customers have stayed, the slower they leave. On average they are half as old as the log.
    usual = -np.log1p(np.arange(len(pace)) / (HALF_LIFE_MONTHS + history_months / 2))
    fitted = np.log(np.clip(pace / max(pace[0], 1e-300), 0.01, 1))
    return np.exp(doubt * (usual - fitted))
