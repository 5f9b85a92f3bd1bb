"""Subscribers whose hazards cannot be proportional to the others', and so need a baseline of their own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from clv_assets.models.inputs import counts, refuse


class Group(NamedTuple):
    name: str
    period_months: int
    rows: np.ndarray


def groups(table: pd.DataFrame) -> Iterator[Group]:
    """By billing interval, since a plan can lapse only at renewal, and by whether the true start is known.

    Where `start_known` is false, tenure counts from when the subscriber was first seen.
    """
    months = counts(table, "billing_months").astype(int) if "billing_months" in table else np.ones(len(table), int)
    refuse(table, months < 1, "it must be 1 or more", "billing_months")
    known = table["start_known"].to_numpy(dtype=bool) if "start_known" in table else np.ones(len(table), bool)
    for step in np.unique(months).tolist():
        for start_known, suffix in ((True, ""), (False, ", start unknown")):
            if len(rows := np.flatnonzero((months == step) & (known == start_known))):
                yield Group(f"{step}-month{suffix}", step, rows)
