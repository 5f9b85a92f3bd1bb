"""What goes with staying. Groups are chosen on earlier dates and measured on a later one."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.tree import DecisionTreeClassifier
from statsmodels.stats.proportion import confint_proportions_2indep

from clv_assets.insights.columns import (
    ATTRIBUTE,
    MISSING,
    SMALLEST_GROUP,
    common_levels,
    figure,
    kind,
    label,
    level_name,
    numbers,
    usable,
)
from clv_assets.insights.study import Split

TREE_DEPTH, SMALLEST_LEAF = 3, 0.05


def drivers(split: Split) -> pd.DataFrame:
    """One row a column: retention in its most telling group, against the other customers who have a value."""
    found = [row for name in usable(split.train) if (row := _driver(split, name))]
    if not found:
        return pd.DataFrame()
    # Two columns that pick out the same customers are one finding.
    table = pd.DataFrame(found).drop_duplicates(["customers", "retention", "others_retention"])
    # Among 200 attributes, ten would pass a plain 5% test by chance.
    table["is_clear"] = table["z"].abs() > stats.norm.isf(0.025 / len(table))
    table["rank"] = table["z"].abs().round(9).rank(ascending=False, method="first").astype(int)
    return table.assign(observation_end=split.observation_end).sort_values("rank")


def best_group(rows: pd.DataFrame, name: str) -> tuple[Any, float]:
    """The level, or the number from which on, that best parts stayers from leavers; and how well it does."""
    # Having a value at all can give the future away, so customers without one are in neither group.
    values, stayed = rows[name].dropna(), rows["stayed"][rows[name].notna()]
    if is_number := kind(values) == "number":
        known = numbers(values)
        above = (known[known > cut].min() for cut in known.quantile([0, 0.25, 0.5, 0.75, 0.9], "lower"))
        choices = [least for least in above if pd.notna(least)]
    else:
        choices = common_levels(values)
    strengths = {it: round(abs(_z(_inside(values, it, is_number), stayed)), 9) for it in choices}
    return max(strengths.items(), key=lambda it: it[1], default=(None, 0))


def _inside(values: pd.Series, group: Any, is_number: bool) -> np.ndarray:
    return (values >= group if is_number else values.isin([group])).to_numpy(bool)


def _driver(split: Split, name: str) -> dict[str, Any] | None:
    (group, strength), is_number = best_group(split.train, name), kind(split.train[name]) == "number"
    if not strength:
        return None
    test = split.test.loc[split.test[name].notna(), [name, "stayed"]]
    inside, stayed = _inside(test[name], group, is_number), test["stayed"].to_numpy(float)
    if min(inside.sum(), (~inside).sum()) < SMALLEST_GROUP:
        return None
    difference = stayed[inside].mean() - stayed[~inside].mean()
    low, high = confint_proportions_2indep(stayed[inside].sum(), inside.sum(), stayed[~inside].sum(), (~inside).sum())
    return {
        "driver": label(name),
        "is_attribute": name.startswith(ATTRIBUTE),
        "level": f"{figure(group)} or more" if is_number else level_name(group),
        "customers": inside.sum(),
        "retention": stayed[inside].mean(),
        "others_retention": stayed[~inside].mean(),
        "difference": difference,
        "ci_low": low,
        "ci_high": high,
        "z": _z(inside, stayed),
    }


def _z(inside: Any, stayed: Any) -> float:
    """The test statistic of two proportions: large only when the gap is wide and both groups are sizeable."""
    inside, stayed = np.asarray(inside, bool), np.asarray(stayed, float)
    spread = inside.std() * stayed.std()
    return float(np.sqrt(len(stayed)) * np.mean(inside * (stayed - stayed.mean())) / spread) if spread else 0.0


def lapse_tree(split: Split, names: list[str]) -> pd.DataFrame:
    """One row a node, depth first. The splits are learnt on `train`, and the lapse rates are those of `test`."""
    questions, train, test = [], [], []
    for name in names:
        if kind(split.train[name]) == "number":
            median = numbers(split.train[name]).median()
            questions.append((name, None))
            train.append(numbers(split.train[name]).fillna(median))
            test.append(numbers(split.test[name]).fillna(median))
        else:
            for level in common_levels(split.train[name]):
                questions.append((name, level))
                train.append(split.train[name].isin([level]))
                test.append(split.test[name].isin([level]))
    if not questions:
        return pd.DataFrame()
    known, held_out = np.array(train, np.float32).T, np.array(test, np.float32).T
    leaf = max(int(SMALLEST_LEAF * len(known)), 2 * SMALLEST_GROUP)
    model = DecisionTreeClassifier(max_depth=TREE_DEPTH, min_samples_leaf=leaf, random_state=0)
    # A split must explain a five-hundredth of the variance, and more than noise would.
    variance = 2 * split.train["stayed"].astype(float).var()
    model.set_params(min_impurity_decrease=variance * max(0.002, 10 / len(known))).fit(known, split.train["stayed"])
    tree, reached = model.tree_, model.decision_path(held_out).toarray().astype(bool)
    lapsed = ~split.test["stayed"].to_numpy(bool)

    def visit(node: int, parent: int | None, rule: str) -> list[dict[str, Any]]:
        here = reached[:, node]
        rate = lapsed[here].mean() if here.any() else None
        rows = [{"node": node, "parent": parent, "rule": rule, "customers": here.sum(), "lapse_rate": rate}]
        if tree.children_left[node] < 0:
            return rows
        name, level = questions[column := tree.feature[node]]
        if level is None:
            least = figure(known[known[:, column] > tree.threshold[node], column].min())
            no, yes = f"under {least}", f"{least} or more"
        else:
            others = {MISSING if pd.isna(it) else level_name(it) for it in split.train[name].unique()} - {
                level_name(level)
            }
            no, yes = others.pop() if len(others) == 1 else f"other than {level_name(level)}", level_name(level)
        rows += visit(tree.children_left[node], node, f"{label(name)}: {no}")
        return rows + visit(tree.children_right[node], node, f"{label(name)}: {yes}")

    return pd.DataFrame(visit(0, None, "All customers"))
