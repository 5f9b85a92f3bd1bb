"""Groups that the data suggests, named after their centres so that a name means the same tomorrow."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from clv_assets.insights.columns import signed_log

# The words for a centre below and above the average, in the order in which names use them.
WORDS = {
    "idle_days": ("recent", "quiet"),
    "purchases": ("occasional", "frequent"),
    "age_days": ("newer", "long-standing"),
    "order_value": ("small orders", "large orders"),
    "tenure_months": ("newer", "long-standing"),
    "monthly_revenue": ("paying less", "paying more"),
}
MOST_CLUSTERS, CUSTOMERS_PER_CLUSTER = 6, 25
FIT_ROWS, SILHOUETTE_ROWS = 10_000, 2_000
CLEAR_SPLIT, NEAR_ENOUGH = 0.5, 0.02
AVERAGE_WITHIN = 0.2
LEAST_SPREAD = 0.25  # In logs. A measure that hardly varies, such as one cohort's age, must not be blown up.
EVERYONE = "All customers"


@dataclass(frozen=True)
class Clusters:
    mean: pd.Series
    spread: pd.Series
    centres: pd.DataFrame  # in standard deviations of the logs, indexed by name
    silhouettes: dict[int, float]

    @classmethod
    def learn(cls, anchor: pd.DataFrame, today: pd.DataFrame) -> Self:
        """Centres from the customers as they stood at `anchor`, a date that seldom moves; scales from `today`.

        Each date is on its own scale, so that a base which merely ages does not drift out of its clusters.
        """
        names = [name for name in WORDS if name in anchor and min(anchor[name].nunique(), today[name].nunique()) > 1]
        then, now = _logs(anchor[names]), _logs(today[names])
        points = _standard(then, then.mean(), then.std())[:FIT_ROWS]
        most = min(MOST_CLUSTERS, len(points) // CUSTOMERS_PER_CLUSTER, len(np.unique(points, axis=0)) if names else 0)
        fits = {count: KMeans(count, n_init=5, random_state=0).fit(points) for count in range(2, most + 1)}
        if not fits:
            return cls(now.mean(), now.std(), pd.DataFrame(0.0, [EVERYONE], names), {})
        distances = pairwise_distances(points[:SILHOUETTE_ROWS])
        silhouettes = {count: _silhouette(distances, fit.labels_[:SILHOUETTE_ROWS]) for count, fit in fits.items()}
        centres = pd.DataFrame(fits[choose_count(silhouettes)].cluster_centers_, columns=names)
        return cls(now.mean(), now.std(), centres.set_axis(name_centres(centres)).sort_index(), silhouettes)

    def choice(self) -> pd.DataFrame:
        table = pd.DataFrame(self.silhouettes.items(), columns=["clusters", "silhouette"])
        return table.assign(chosen=table["clusters"] == len(self.centres))

    def assign(self, customers: pd.DataFrame) -> np.ndarray:
        points = _standard(_logs(customers[self.centres.columns]), self.mean, self.spread)
        distances = [((points - centre) ** 2).sum(axis=1) for centre in self.centres.to_numpy()]
        return self.centres.index.to_numpy()[np.argmin(distances, axis=0)]


def choose_count(silhouettes: dict[int, float]) -> int:
    """The fewest clusters whose silhouette is near the best, so that a close contest does not flip the choice."""
    # Any long cloud cuts well into two halves, which tell nobody anything.
    eligible = {count: score for count, score in silhouettes.items() if count > 2 or score >= CLEAR_SPLIT}
    eligible = eligible or silhouettes
    return min(count for count, score in eligible.items() if score >= max(eligible.values()) - NEAR_ENOUGH)


def name_centres(centres: pd.DataFrame) -> pd.Series:
    """A word or two for each centre. Those that would share a name get one more, for where they differ most."""
    names = centres.iloc[:, :2].apply(_first_words, axis=1)
    for _, twins in centres.iloc[:, 2:].groupby(names.copy()):
        if len(twins) > 1 and len(twins.columns):
            widest = (twins.max() - twins.min()).idxmax()
            names[twins.index] += [f", {WORDS[widest][int(above)]}" for above in twins[widest] > twins[widest].mean()]
    place = centres.sum(axis=1).groupby(names).rank(method="first").astype(int).astype(str)
    return names.where(~names.duplicated(keep=False), names + " " + place).str.capitalize()


def _first_words(centre: pd.Series) -> str:
    """The second is left out for a centre that is average in that respect."""
    telling = [name for place, name in enumerate(centre.index) if not place or abs(centre[name]) > AVERAGE_WITHIN]
    return ", ".join(WORDS[name][int(centre[name] > 0)] for name in telling)


def _logs(measures: pd.DataFrame) -> pd.DataFrame:
    return signed_log(measures.astype(float).clip(lower=0))


def _standard(logs: pd.DataFrame, mean: pd.Series, spread: pd.Series) -> np.ndarray:
    # Clipped, or a handful of extreme customers would get a cluster to themselves.
    return ((logs - mean) / spread.clip(lower=LEAST_SPREAD)).fillna(0).clip(-3, 3).to_numpy()


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    return float(silhouette_score(distances, labels, metric="precomputed")) if len(set(labels)) > 1 else 0.0
