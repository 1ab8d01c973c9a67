"""The marks that mistakes leave on directions drawn round a normal."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rtedu.checks import Directions, Mistake, accepts, bin_shares
from rtedu.engine.language import later

from .inputs import Y, Z


def uniform(cosine: np.ndarray) -> np.ndarray:
    return 1.0 * (cosine > 0)


def by_cosine(cosine: np.ndarray) -> np.ndarray:
    return np.maximum(cosine, 0)


def lobe(power: float) -> Callable[[Directions], bool]:
    return lambda drawn: drawn.follow(lambda cosine: uniform(cosine) * np.abs(cosine) ** power)


def theta_uniform(drawn: Directions) -> bool:
    return drawn.follow(lambda cosine: uniform(cosine) / np.sqrt(1 - cosine**2))


def even(values: np.ndarray, alpha: float) -> bool:
    return accepts(np.histogram(values, 20, (0, 1))[0], np.full(20, 1 / 20), alpha)


def from_cube(vectors: np.ndarray, alpha: float) -> bool:
    """Pushed back out to a cube that is square to the axes, they cover its faces evenly."""
    small, middle, large = np.sort(np.abs(vectors)).T
    # They may have been flipped to one side, so each octant is counted with its opposite.
    octants = np.bincount((vectors[:, :2] * vectors[:, 2:] > 0) @ (1, 2), minlength=4)
    whole = accepts(octants, np.full(4, 1 / 4), alpha)
    return whole and even(small / middle, alpha) and even((middle / large) ** 2, alpha)


def normalised_cube(drawn: Directions) -> bool:
    """They come from a cube, which is square either to the axes or to the normal."""
    if from_cube(drawn.vectors, drawn.alpha):
        return True
    sectors = np.histogram(drawn.azimuths, 8, (0, math.tau))[0].reshape(2, 4)
    if not accepts(sectors, np.tile(sectors.sum(axis=0) / sectors.sum() / 2, (2, 1)), drawn.alpha):
        return False  # a cube round the normal is the same after half a turn

    def density(cosine: np.ndarray) -> np.ndarray:  # averaged over φ, as the cube's turn is unknown
        sideways = np.sqrt(1 - cosine**2)[..., None] * np.cos(np.linspace(0.01, 0.775, 40))
        return uniform(cosine) * np.mean(np.maximum(sideways, cosine[..., None]) ** -3, axis=-1)

    return accepts(drawn.counts().sum(axis=1), bin_shares(density).sum(axis=1), drawn.alpha)


def normal_plus_cube(drawn: Directions) -> bool:
    """They are the normal plus a point of a cube, which may have been normalised first."""
    normal = np.asarray(drawn.normal)
    # The sum of two unit vectors lies half way between them, so the second can be recovered.
    added = 2 * drawn.cosines[:, None] * drawn.vectors - normal
    if from_cube(added, drawn.alpha):
        return True
    sums = normal + np.random.default_rng(0).uniform(-1, 1, (20 * len(drawn.vectors), 3))
    return accepts(drawn.counts(), replace(drawn, vectors=sums).counts() / len(sums), drawn.alpha)


def half_turn(drawn: Directions) -> bool:
    turns = np.sort(drawn.azimuths)
    return abs(np.diff(turns, append=turns[0] + 2 * math.pi).max() - math.pi) < 0.05


def sideways(drawn: Directions) -> bool:
    """They fill a dome whose pole lies in the surface."""
    mean = drawn.vectors.mean(axis=0)
    pole = mean / np.linalg.norm(mean)
    return abs(pole @ np.asarray(drawn.normal)) < 0.15 and (drawn.vectors @ pole).min() > -0.15


def on_a_curve(heights: np.ndarray, azimuths: np.ndarray) -> bool:
    """Two at the same height are also at the same azimuth."""
    steps = np.diff(azimuths[np.argsort(heights)])
    return np.median(np.abs(steps)) < 0.01 and heights.std() > 0.1 and azimuths.std() > 0.5


CURVE = later(
    "They lie on a single curve, as when one random number serves for both height and angle."
)


def common_mistakes(power: int) -> list[Mistake]:
    """For a sampler whose density should follow cos θ to this power."""
    right = lobe(power)
    return [
        Mistake(
            "whole-sphere",
            later("The directions cover the whole sphere, and half of them go under the surface."),
            lambda drawn: any(drawn.follow(density) for density in (np.ones_like, np.abs)),
        ),
        Mistake(
            "fixed-axis",
            later("The hemisphere always faces the same way. It must turn with the normal."),
            lambda drawn: any(right(replace(drawn, normal=axis)) for axis in (Y, Z)),
        ),
        Mistake(
            "wrong-side",
            later("The hemisphere faces away from the normal."),
            lambda drawn: right(replace(drawn, normal=-drawn.normal)),
        ),
        Mistake(
            "dome-sideways",
            later(
                "The hemisphere faces along the surface. Which basis vector goes with the height?"
            ),
            sideways,
        ),
        Mistake(
            "theta-uniform",
            later(
                "They crowd round the pole, as when θ itself is uniform. Rings near the pole "
                "are small, and need fewer."
            ),
            theta_uniform,
        ),
        Mistake(
            "cosine-cubed",
            later(
                "Their density follows cos³ θ, as when a point inside a ball is added to the "
                "normal."
            ),
            lobe(3),
        ),
        Mistake(
            "normalised-cube",
            later(
                "They crowd towards the corners of a cube, which hold more points than its "
                "faces do."
            ),
            normalised_cube,
        ),
        Mistake(
            "half-the-azimuths",
            later("They go only half way round the normal. How many radians make a turn?"),
            lambda drawn: half_turn(drawn) and even(drawn.cosines ** (power + 1), drawn.alpha),
        ),
        Mistake("one-random-number", CURVE, lambda d: on_a_curve(d.cosines, d.azimuths)),
    ]


UNIFORM_MISTAKES = [
    Mistake(
        "cosine-weighted",
        later("Their density follows cos θ. That is a useful sampler, but this one must be even."),
        lobe(1),
    ),
    *common_mistakes(power=0),
]
COSINE_MISTAKES = [
    Mistake(
        "uniform",
        later(
            "They are spread evenly, as in lesson 05. Here they must thin out towards the horizon."
        ),
        lobe(0),
    ),
    Mistake(
        "not-inverted",
        later(
            "They crowd at the horizon, as when the height is the square of a uniform "
            "number. The cumulative distribution has to be inverted."
        ),
        lambda drawn: drawn.cosines.min() > -1e-6 and even(abs(drawn.cosines) ** 0.5, drawn.alpha),
    ),
    Mistake(
        "radius-uniform",
        later(
            "Seen from above they crowd in the middle, as when the ring's radius is uniform. "
            "Small rings need fewer."
        ),
        lambda drawn: drawn.follow(lambda cosine: by_cosine(cosine) / np.sqrt(1 - cosine**2)),
    ),
    Mistake(
        "normal-plus-hemisphere",
        later(
            "None is over 45° from the normal, as when what is added to it covers only half "
            "a sphere."
        ),
        lambda drawn: drawn.follow(lambda cosine: cosine * (cosine > 0.5**0.5)),
    ),
    *common_mistakes(power=1),
    Mistake(
        "normalised-cube",
        later(
            "What is added to the normal comes from a cube, and so favours its corners. It "
            "must be spread evenly over a sphere."
        ),
        normal_plus_cube,
    ),
]
