"""How good a forecast was. A measure that is undefined, such as AUC where nobody bought, is NaN."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_SUREST = 1e-6


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def log_loss(happened: ArrayLike, chance: ArrayLike) -> float:
    chance = np.clip(np.asarray(chance), _SUREST, 1 - _SUREST)
    return float(-np.log(np.where(happened, chance, 1 - chance)).mean())


def auc(happened: ArrayLike, score: ArrayLike) -> float:
    """The chance that a case where it happened scores above one where it did not. Ties count half."""
    happened = np.asarray(happened, dtype=bool)
    yes, no = happened.sum(), (~happened).sum()
    return ratio(_ranks(score)[happened].sum() - yes * (yes + 1) / 2, yes * no)


def normalized_gini(actual: ArrayLike, forecast: ArrayLike) -> float:
    """How well the forecast ranks by `actual`: 1 for the perfect order and 0 for a random one."""
    centred = np.asarray(actual) - np.mean(np.asarray(actual))
    return ratio(centred @ _ranks(forecast), np.sort(centred) @ np.arange(len(centred)))


def decision_metrics(happened: ArrayLike, called: ArrayLike) -> dict[str, float]:
    """For a yes or no."""
    happened, called = np.asarray(happened, dtype=bool), np.asarray(called, dtype=bool)
    hits = (happened & called).sum()
    return {
        "accuracy": float((happened == called).mean()),
        "precision": ratio(hits, called.sum()),
        "recall": ratio(hits, happened.sum()),
    }


def chance_metrics(happened: ArrayLike, chance: ArrayLike) -> dict[str, float]:
    """For a probability, which says yes above one half."""
    return decision_metrics(happened, np.asarray(chance) > 0.5) | {
        "auc": auc(happened, chance),
        "log_loss": log_loss(happened, chance),
    }


def amount_metrics(name: str, actual: ArrayLike, forecast: ArrayLike) -> dict[str, float]:
    """For a count or a sum of money. The error of the total is signed: above 0, the forecast was too high."""
    error = np.asarray(forecast) - np.asarray(actual)
    return {
        f"{name}_rmse": float(np.sqrt((error**2).mean())),
        f"{name}_total_error": ratio(error.sum(), abs(np.sum(np.asarray(actual)))),
    }


def deciles(score: ArrayLike) -> np.ndarray:
    """1 for the tenth with the highest scores, to 10. Ties keep the order of the rows."""
    ranks = pd.Series(np.asarray(score)).rank(method="first", ascending=False).to_numpy()
    return ((ranks - 1) * 10 // len(ranks)).astype(int) + 1


def _ranks(values: ArrayLike) -> np.ndarray:
    # Single precision, so that equal customers tie even where rounding has parted their scores.
    _, place, counts = np.unique(np.asarray(values, dtype=np.float32), return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[place]
