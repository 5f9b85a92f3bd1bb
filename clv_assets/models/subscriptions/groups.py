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

    Where `start_known` is false, tenure counts from when the subscriber was first seen. A column of whole numbers
    called `stratum` divides them further.
    """
    months = counts(table, "billing_months").astype(int) if "billing_months" in table else np.ones(len(table), int)
    refuse(table, months < 1, "it must be 1 or more", "billing_months")
    known = table["start_known"].to_numpy(dtype=bool) if "start_known" in table else np.ones(len(table), bool)
    keys = pd.DataFrame({"months": months, "known": known, "stratum": np.asarray(table.get("stratum", 0))})
    for (step, start_known, stratum), rows in sorted(keys.groupby(list(keys)).indices.items()):
        yield Group(f"{step}-month, start {'known' if start_known else 'unknown'}, stratum {stratum}", int(step), rows)
