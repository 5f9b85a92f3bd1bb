"""A Gaussian process whose covariance is a sum of parts, averaged over how large each part may be."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

NEGLIGIBLE_WEIGHT = 1e-4  # Beside the likeliest combination's.


@dataclass(frozen=True)
class Part:
    shape: np.ndarray  # The covariance at size 1, over the observed points and then those asked for.
    sizes: Sequence[float]  # Its possible standard deviations, all equally likely beforehand.


def slope(values: np.ndarray, sizes: Sequence[float]) -> Part:
    """Some multiple of `values`."""
    return Part(np.outer(values, values), sizes)


def walk(time: np.ndarray, sizes: Sequence[float]) -> Part:
    """A random walk out from time 0, both ways."""
    return Part(np.where(np.outer(time, time) > 0, np.minimum.outer(np.abs(time), np.abs(time)), 0), sizes)


def posterior(
    parts: Mapping[str, Part], seen: np.ndarray, noise: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each part's mean at every point, and the covariance of their sum at the points asked for.

    Every combination of sizes is weighted by its marginal likelihood, so a part that the data do not call for fades.
    """
    past = len(seen)
    shapes = np.array([part.shape for part in parts.values()])
    variances = np.array(list(itertools.product(*(part.sizes for part in parts.values())))) ** 2
    # With the data as a last row and column, each Cholesky factor's last row is the data, whitened.
    bordered = np.tensordot(variances, np.pad(shapes[:, :past, :past], [(0, 0), (0, 1), (0, 1)]), 1)
    bordered += np.block([[np.diag(noise), seen[:, None]], [seen, 1 + 2 * np.sum(seen**2 / noise)]])
    factors = np.linalg.cholesky(bordered)
    roots, white = factors[:, :past, :past], factors[:, past, :past]
    evidence = -0.5 * (white**2).sum(axis=1) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
    weights = np.exp(evidence - evidence.max())
    kept = weights > NEGLIGIBLE_WEIGHT
    weights, variances, white = weights[kept] / weights[kept].sum(), variances[kept], white[kept]
    whiteners = np.linalg.inv(roots[kept])

    solved = np.einsum("gij,gi->gj", whiteners, white)
    means = np.einsum("pij,pj->pi", shapes[:, :, :past], (variances * weights[:, None]).T @ solved)
    explained = whiteners @ np.tensordot(variances, shapes[:, :past, past:], 1)
    disagreement = np.einsum("gi,gij->gj", white, explained) - means.sum(axis=0)[past:]
    explained = np.concatenate(explained * np.sqrt(weights)[:, None, None])
    covariance = np.tensordot(weights @ variances, shapes[:, past:, past:], 1) - explained.T @ explained
    return dict(zip(parts, means, strict=True)), covariance + (disagreement.T * weights) @ disagreement
