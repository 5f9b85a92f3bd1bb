"""What goes with staying. Groups are chosen on earlier dates and measured on a later one."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.tree import DecisionTreeClassifier
from statsmodels.stats.proportion import confint_proportions_2indep

from clv_assets.insights.columns import (
    ATTRIBUTE,
    SMALLEST_GROUP,
    common_levels,
    figure,
    kind,
    label,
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


def _driver(split: Split, name: str) -> dict[str, Any] | None:
    # Having a value at all can give the future away, so customers without one are in neither group.
    train, test = (rows.loc[rows[name].notna(), [name, "stayed"]] for rows in (split.train, split.test))
    if kind(train[name]) == "number":
        cuts = np.unique(numbers(train[name]).quantile([0.25, 0.5, 0.75, 0.9], "lower"))
        choices = {f"over {figure(cut)}": (train[name] > cut, test[name] > cut) for cut in cuts}
    else:
        levels = common_levels(train[name])
        choices = {str(level): (train[name].isin([level]), test[name].isin([level])) for level in levels}
    strengths = {group: round(abs(_z(inside, train["stayed"])), 9) for group, (inside, _) in choices.items()}
    group = max(strengths, key=strengths.__getitem__)
    inside, stayed = choices[group][1].to_numpy(bool), test["stayed"].to_numpy(float)
    if min(inside.sum(), (~inside).sum()) < SMALLEST_GROUP:
        return None
    difference = stayed[inside].mean() - stayed[~inside].mean()
    low, high = confint_proportions_2indep(stayed[inside].sum(), inside.sum(), stayed[~inside].sum(), (~inside).sum())
    return {
        "driver": label(name),
        "is_attribute": name.startswith(ATTRIBUTE),
        "level": group,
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
        bound = figure(known[known[:, column] <= tree.threshold[node], column].max())
        no, yes = (f"up to {bound}", f"over {bound}") if level is None else (f"not {level}", level)
        rows += visit(tree.children_left[node], node, f"{label(name)}: {no}")
        return rows + visit(tree.children_right[node], node, f"{label(name)}: {yes}")

    return pd.DataFrame(visit(0, None, "All customers"))
