"""Why the survival model holds a subscriber to be at more risk than most."""

import numpy as np
import pandas as pd

from clv_assets.models.encoding import BLANK, level_codes
from clv_assets.models.subscriptions import SubscriberSurvival

MOST_REASONS = 3
LEAST_EFFECT = np.log(1.1)  # a tenth more hazard


def risk_reasons(model: SubscriberSurvival, active: pd.DataFrame) -> pd.Series:
    """The attributes, or the tenure, that raise each one's hazard most above the average active subscriber's."""
    effects, (of_tenure, of_group) = model.effects(active), _baseline_effects(model, active)
    if model.split_:
        effects[model.split_] = of_group
    effects -= effects.mean()
    labels = [_labels(model, active[name]) for name in effects] + [_tenure_labels(active["tenure_months"])]
    sizes = np.column_stack([effects.to_numpy(), of_tenure])
    reasons, everyone = np.full(len(active), "", dtype=object), np.arange(len(active))
    for rank in range(MOST_REASONS):
        largest = sizes.argmax(axis=1)
        counts = sizes[everyone, largest] > LEAST_EFFECT
        for position, (codes, texts) in enumerate(labels):
            rows = counts & (largest == position)
            reasons[rows] += np.array([f"{'; ' * bool(rank)}{text}" for text in texts], dtype=object)[codes[rows]]
        sizes[everyone, largest] = 0
    if "ends_in_months" in active:
        reasons[active["ends_in_months"].notna().to_numpy()] = "has given notice"
    return pd.Series(np.where(reasons == "", "nothing above the average", reasons), active.index, dtype=object)


def _labels(model: SubscriberSurvival, column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position in a list of descriptions."""
    encoding, name = model.cox_.encoding_, str(column.name)
    if name in encoding.levels:
        levels = encoding.levels[name]
        return level_codes(column, levels), [f"{name} is {level}" for level in (*levels, "unusual")]
    low, _, high = encoding.numbers[name]
    values = column.astype(float)
    texts = [f"{name} is {low:g}", f"{name} is {high:g}"] if values.nunique() == 2 else [f"low {name}", f"high {name}"]
    return np.where(values.isna(), 2, values > values.clip(low, high).mean()), [*texts, f"{name} is {BLANK}"]


def _tenure_labels(tenure: pd.Series) -> tuple[np.ndarray, list[str]]:
    months = tenure.to_numpy().astype(int)
    return months, [
        "just joined",
        *(f"a tenure of {n} month{'s' * (n > 1)}" for n in range(1, months.max(initial=0) + 1)),
    ]


def _baseline_effects(model: SubscriberSurvival, active: pd.DataFrame) -> np.ndarray:
    """The log of the baseline's hazard in the coming year: against others who share the baseline, and their mean."""
    effects = np.zeros((2, len(active)))
    for rows, outlook in model.outlooks(active):
        periods = max(1, 12 // outlook.period_months)
        hazard = np.log(outlook.hazard[outlook.renewals + periods] - outlook.hazard[outlook.renewals] + 1e-12)
        effects[0, rows], effects[1, rows] = hazard - hazard.mean(), hazard.mean()
    return effects
