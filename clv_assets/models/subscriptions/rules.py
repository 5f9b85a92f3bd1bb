"""A decision tree in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clv_assets.models.encoding import Encoding

Bounds = dict[int, tuple[float, float]]  # by term: above the first, up to the second
_OWN_NAMES = {"tenure_months": ("tenure", " months"), "monthly_revenue": ("revenue a month", "")}


def tree_rules(tree: Any, encoding: Encoding) -> pd.DataFrame:
    rows = [
        (_in_words(bounds, encoding), int(tree.n_node_samples[leaf]), float(tree.value[leaf, 0, 1]))
        for leaf, bounds in _leaves(tree, 0, {})
    ]
    rules = pd.DataFrame(rows, columns=["rule", "subscribers", "share_churned"])
    return rules.sort_values("share_churned", ascending=False, kind="stable", ignore_index=True)


def _leaves(tree: Any, node: int, bounds: Bounds) -> Iterator[tuple[int, Bounds]]:
    if tree.children_left[node] < 0:
        yield node, bounds
        return
    term, cut = tree.feature[node], tree.threshold[node]
    low, high = bounds.get(term, (-np.inf, np.inf))
    yield from _leaves(tree, tree.children_left[node], bounds | {term: (low, cut)})
    yield from _leaves(tree, tree.children_right[node], bounds | {term: (cut, high)})


def _between(name: str, low: float, high: float) -> str:
    subject, unit = _OWN_NAMES.get(name, (name, ""))
    # Tenure comes in whole months, and a tree cuts half-way between two values.
    cuts = np.floor([low, high]) if unit else np.array([low, high])
    shown = [np.format_float_positional(cut, 2 if abs(cut) >= 1 else 6, trim="-") for cut in cuts]
    limits = [f"{words} {text}" for words, text in zip(("over", "at most"), shown, strict=True) if "inf" not in text]
    return f"{subject} is {' but '.join(limits)}{unit}".replace(" 1 months", " 1 month")


def _in_words(bounds: Bounds, encoding: Encoding) -> str:
    conditions, remaining = [], dict[str, list[str]]()
    for term, (low, high) in bounds.items():
        name, level, _ = encoding.terms[term]
        if name in encoding.levels:
            levels = remaining.get(name, encoding.levels[name])
            remaining[name] = [level] if high == np.inf else [other for other in levels if other != level]
        elif level is not None:
            conditions.append(f"{name} is {'blank' if high == np.inf else 'known'}")
        else:
            conditions.append(_between(name, low, high))
    for name, levels in remaining.items():
        others = [level for level in encoding.levels[name] if level not in levels]
        said = " or ".join(levels) if len(levels) <= max(2, len(others)) else f"not {' or '.join(others)}"
        conditions.append(f"{name} is {said}")
    return " and ".join(conditions) or "everyone"
