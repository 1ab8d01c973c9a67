"""Monte Carlo estimates with their errors, and scipy's answers to hold them against.

An integrand takes one argument per dimension, `f(x, y, ...)`, and `bounds` has one
(low, high) pair for each.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rtedu.image import Image

Bounds = Sequence[tuple[float, float]]


class Estimate(NamedTuple):
    """A mean of random samples, and its standard error."""

    value: float
    error: float

    def __repr__(self) -> str:
        return f"{self.value:.6g} ± {self.error:.2g}"


def summarize(samples: ArrayLike) -> Estimate:
    """The mean of independent samples, with its standard error."""
    values = np.asarray(samples, dtype=float)
    error = values.std(ddof=1) / math.sqrt(values.size) if values.size > 1 else math.inf
    return Estimate(float(values.mean()), float(error))


def noise(a: Image, b: Image) -> float:
    """A pixel's typical standard error, from two renders that differ only in their seeds."""
    return float(np.sqrt(np.mean((a.pixels - b.pixels) ** 2) / 2))


def volume(bounds: Bounds) -> float:
    """The size of the box, which is 1 / p for uniform points in it."""
    return math.prod(high - low for low, high in bounds)


def estimate(f: Callable[..., Any], bounds: Bounds, n: int, rng: np.random.Generator) -> Estimate:
    """Estimate the integral of `f`, which must accept arrays, from `n` uniform points."""
    coordinates = [rng.uniform(low, high, n) for low, high in bounds]
    return summarize(np.broadcast_to(f(*coordinates), n) * volume(bounds))


def midpoint_sum(f: Callable[..., Any], bounds: Bounds, steps: int) -> float:
    """The Riemann sum of `f`, which must accept arrays, on a grid of `steps` cells per side."""
    midpoints = [low + (high - low) * (np.arange(steps) + 0.5) / steps for low, high in bounds]
    return float(np.mean(f(*np.meshgrid(*midpoints, sparse=True))) * volume(bounds))


def reference(f: Callable[..., Any], bounds: Bounds) -> float:
    """The integral of a smooth `f`, by scipy's adaptive quadrature."""
    from scipy import integrate  # slow to load

    return float(integrate.nquad(f, bounds)[0])


def reference_ball(dimensions: int = 3) -> float:
    """The volume of the unit ball, by quadrature.

    Quadrature copes badly with an indicator's jump, so this keeps within the ball: the slice at
    height h is a ball of one dimension fewer, with radius sqrt(1 - h²).
    """
    if dimensions == 0:
        return 1.0
    slices = reference(lambda h: (1 - h * h) ** ((dimensions - 1) / 2), [(-1, 1)])
    return slices * reference_ball(dimensions - 1)
