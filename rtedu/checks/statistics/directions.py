"""Directions drawn round a normal, and the χ² test of their density."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from rtedu.sampling import orthonormal_basis
from rtedu.vector import Vec3

ROWS, COLUMNS = 20, 16  # bins of equal solid angle over the whole sphere
FEWEST = 20  # bins that expect fewer samples are pooled, or χ² would not hold in its far tail
SPARSE = 1000  # with fewer samples than this, the rows and the columns are tested as wholes too


@dataclass(frozen=True)
class Directions:
    """What a sampler drew for one normal."""

    normal: Vec3
    vectors: np.ndarray  # of shape (count, 3)
    alpha: float  # the false-alarm rate of one test on them

    @cached_property
    def cosines(self) -> np.ndarray:
        return self.vectors @ np.asarray(self.normal) / np.linalg.norm(self.vectors, axis=1)

    @cached_property
    def azimuths(self) -> np.ndarray:
        tangent, bitangent = map(np.asarray, orthonormal_basis(self.normal))
        return np.arctan2(self.vectors @ bitangent, self.vectors @ tangent) % (2 * math.pi)

    def counts(self) -> np.ndarray:
        limits = (-1, 1), (0, 2 * math.pi)
        return np.histogram2d(self.cosines.clip(-1, 1), self.azimuths, (ROWS, COLUMNS), limits)[0]

    def follow(self, density: Callable[[np.ndarray], Any]) -> bool:
        """Whether χ² accepts that they come from `density`, a function of cos θ."""
        return accepts(self.counts(), bin_shares(density), self.alpha)


@lru_cache(maxsize=64)
def bin_shares(density: Callable[[np.ndarray], Any]) -> np.ndarray:
    """The share of samples that belongs in each bin."""
    # Steps in θ, since some densities are infinite at the pole, though not once times sin θ.
    edges = np.arccos(np.linspace(-1, 1, ROWS + 1))
    steps = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(200) + 0.5) / 200
    rows = np.mean(density(np.cos(steps)) * np.sin(steps), axis=1) * -np.diff(edges)
    return np.tile(rows[:, None] / rows.sum() / COLUMNS, COLUMNS)


def accepts(counts: np.ndarray, shares: np.ndarray, alpha: float) -> bool:
    """Pearson's χ² test, with sparse bins pooled."""
    if counts.ndim < 2 or counts.sum() >= SPARSE or min(counts.shape) == 1:
        return _pearson(counts, shares) >= alpha
    shares = shares.reshape(counts.shape)
    tables = [(counts, shares), *((counts.sum(axis), shares.sum(axis)) for axis in (0, 1))]
    return all(_pearson(*table) >= alpha / len(tables) for table in tables)


def _pearson(counts: np.ndarray, shares: np.ndarray) -> float:
    """The chance of counts that stray at least this far."""
    from scipy import special

    order = np.argsort(shares, axis=None, kind="stable")
    observed, expected = counts.ravel()[order], shares.ravel()[order] * counts.sum()
    starts, pool = [0], 0.0
    for place, count in enumerate(expected.tolist()):
        pool += count
        if pool >= FEWEST:
            starts, pool = [*starts, place + 1], 0.0
    starts.pop()  # what is left over joins the last pool
    if len(starts) < 2:
        return 1.0
    observed, expected = np.add.reduceat(observed, starts), np.add.reduceat(expected, starts)
    return float(special.chdtrc(len(starts) - 1, ((observed - expected) ** 2 / expected).sum()))
