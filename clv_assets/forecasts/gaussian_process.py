"""A Gaussian process whose covariance is a sum of parts, averaged over how large each part may be."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

NEGLIGIBLE_WEIGHT = 1e-6


@dataclass(frozen=True)
class Part:
    shape: np.ndarray  # The covariance at size 1, over the observed points and then those asked for.
    sizes: Sequence[float]  # Its possible standard deviations, all equally likely beforehand.


def posterior(
    parts: Mapping[str, Part], seen: np.ndarray, noise: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each part's mean at every point, and the covariance of their sum at the points asked for.

    Every combination of sizes is weighted by its marginal likelihood, so a part that the data do not call for fades.
    """
    past = len(seen)
    shapes = np.array([part.shape for part in parts.values()])
    variances = np.array(list(itertools.product(*(part.sizes for part in parts.values())))) ** 2
    roots = np.linalg.cholesky(np.tensordot(variances, shapes[:, :past, :past], 1) + np.diag(noise))
    whiteners = np.linalg.inv(roots)
    white = whiteners @ seen
    evidence = -0.5 * (white**2).sum(axis=1) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
    weights = np.exp(evidence - evidence.max())
    weights /= weights.sum()

    solved = np.einsum("gij,gi->gj", whiteners, white)
    means = np.einsum("pij,pj->pi", shapes[:, :, :past], (variances * weights[:, None]).T @ solved)
    mean = means.sum(axis=0)[past:]
    covariance = np.tensordot(weights @ variances, shapes[:, past:, past:], 1)
    for combination in np.flatnonzero(weights > NEGLIGIBLE_WEIGHT):
        explained = whiteners[combination] @ np.tensordot(variances[combination], shapes[:, :past, past:], 1)
        disagreement = white[combination] @ explained - mean
        covariance += weights[combination] * (np.outer(disagreement, disagreement) - explained.T @ explained)
    return dict(zip(parts, means, strict=True)), covariance
