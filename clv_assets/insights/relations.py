"""How the columns of the customer table go together."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import FactorAnalysis
from sklearn.exceptions import ConvergenceWarning

from clv_assets.insights.columns import ATTRIBUTE, SMALLEST_GROUP, as_numbers, groups, label, usable

MOST_VARIABLES, MOST_FACTORS = 16, 5
FEWEST_PAIRS = 30
ALL = "all"


def variables(customers: pd.DataFrame) -> pd.DataFrame:
    """Ranks of our measures, then of the attributes that go most with value: as many as a chart can hold."""
    value = next(name for name in ("clv", "purchases", "tenure_months") if name in customers)
    names = usable(customers)
    measures = as_numbers(customers, [name for name in names if not name.startswith(ATTRIBUTE)]).rank()
    attributes = as_numbers(customers, [name for name in names if name.startswith(ATTRIBUTE)]).rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        # Weighted by the rows behind it, or a nearly empty column would come first by chance.
        attributes = attributes.loc[:, attributes.count() >= FEWEST_PAIRS]
        evidence = attributes.corrwith(customers[value].rank()).abs() * np.sqrt(attributes.count())
    best = attributes[evidence.fillna(0).round(9).sort_values(ascending=False, kind="stable").index]
    # A column that repeats another, such as "no internet" in six add-ons, says nothing new.
    ranks = pd.concat([measures.iloc[:, : MOST_VARIABLES - min(best.shape[1], 4)], best], axis=1).iloc[:, :40]
    repeats = np.triu(ranks.corr().abs().to_numpy() > 0.9999, 1).any(axis=0)
    return ranks.loc[:, ~repeats].iloc[:, :MOST_VARIABLES]


def correlations(ranks: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each pair, over the customers who have both."""
    matrix = ranks.corr("spearman" if ranks.isna().any(axis=None) else "pearson", min_periods=FEWEST_PAIRS)
    pairs = matrix.rename_axis("variable").reset_index()
    return pairs.melt("variable", var_name="other_variable", value_name="correlation").dropna()


def factors(ranks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scree, and the varimax loadings of the factors that beat noise (Horn's parallel analysis)."""
    ranks = ranks.loc[:, ranks.notna().mean() >= 0.5]
    customers, count = ranks.shape
    if count < 3 or customers < max(FEWEST_PAIRS, 5 * count):
        return pd.DataFrame(), pd.DataFrame()
    # Normal scores, so that long tails do not make factors of their own. A gap becomes the median.
    scores = np.nan_to_num(stats.norm.ppf(ranks / (ranks.count() + 1)))
    scores = stats.zscore(scores)
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(scores.T))[::-1]
    draws = stats.wishart(customers - 1, np.eye(count)).rvs(200, random_state=0)
    spread = np.sqrt(np.diagonal(draws, axis1=1, axis2=2))
    noise = np.quantile(np.linalg.eigvalsh(draws / spread[:, :, None] / spread[:, None, :]), 0.95, axis=0)[::-1]
    kept = min(int(np.cumprod(eigenvalues > noise).sum()), MOST_FACTORS)
    number = np.arange(1, count + 1)
    scree = pd.DataFrame({"factor": number, "eigenvalue": eigenvalues, "noise": noise, "kept": number <= kept})
    if not kept:
        return scree, pd.DataFrame()
    loadings = pd.DataFrame(_loadings(scores, kept), pd.Index(ranks.columns, name="variable"), number[:kept])
    return scree, loadings.reset_index().melt("variable", var_name="factor", value_name="loading")


def _loadings(scores: np.ndarray, count: int) -> np.ndarray:
    # The fit depends on the covariance alone, so a few rows with that covariance stand in for all customers.
    values, vectors = np.linalg.eigh(np.cov(scores.T, bias=True))
    root = np.sqrt(values.clip(min=0) * len(values))[:, None] * vectors.T
    with warnings.catch_warnings():
        # A variable that one factor explains wholly creeps to a loading of 1, long after two decimals are settled.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = FactorAnalysis(count, tol=1e-5, svd_method="lapack", rotation="varimax").fit(np.vstack([root, -root]))
    loadings = model.components_[np.argsort(-(model.components_**2).sum(axis=1))].T
    return loadings * np.sign(loadings[np.abs(loadings).argmax(axis=0), range(count)])


def attribute_outcomes(customers: pd.DataFrame) -> pd.DataFrame:
    """Mean `clv` and the share `retained` at each level of each attribute, overall and in each `segment`."""
    outcomes = customers.reindex(columns=["segment", "clv", "retained"]).astype({"clv": float, "retained": float})
    rows = pd.concat([outcomes.assign(segment=ALL), outcomes], ignore_index=True).astype({"segment": "category"})
    names, tables = [name for name in usable(customers) if name.startswith(ATTRIBUTE)], []
    outcome = outcomes["clv" if outcomes["clv"].any() else "retained"]
    for name in names:
        level = groups(customers[name])
        cells = rows.assign(position=np.tile(level.codes, 2)).groupby(["segment", "position"], observed=True)
        table = cells.mean().where(cells.count() >= SMALLEST_GROUP).assign(customers=cells.size()).reset_index()
        table["is_clear"] = _p_value(outcome[customers[name].notna()], level[customers[name].notna()]) < 0.05 / len(
            names
        )
        tables.append(table.assign(attribute=label(name), level=level.categories[table["position"]]))
    if not tables:
        return pd.DataFrame()
    table = pd.concat(tables, ignore_index=True).astype({"segment": str})
    return table.rename(columns={"clv": "mean_clv", "retained": "retention"})


def _p_value(outcome: pd.Series, level: pd.Categorical) -> float:
    """Kruskal and Wallis's test, which a few very large customers cannot sway."""
    samples = [known for _, values in outcome.groupby(level, observed=True) if len(known := values.dropna())]
    return stats.kruskal(*samples).pvalue if len(samples) > 1 and outcome.nunique() > 1 else 1.0
