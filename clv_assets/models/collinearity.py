"""Finding the columns that a regression can tell apart."""

import numpy as np


def independent_columns(centred: np.ndarray, least_own_variance: float) -> np.ndarray:
    """Whether each column varies, and the kept ones before it leave this share of its variance unexplained."""
    unexplained = centred.T @ centred
    total, kept = np.diag(unexplained).copy(), np.ptp(centred, axis=0) > 0
    for column in np.flatnonzero(kept):
        kept[column] = unexplained[column, column] > least_own_variance * total[column]
        if kept[column]:
            unexplained = unexplained - np.outer(unexplained[column], unexplained[column]) / unexplained[column, column]
    return kept
