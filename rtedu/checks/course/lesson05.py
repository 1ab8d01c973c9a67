"""First path tracing."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rtedu import tracers
from rtedu.checks.course import paths
from rtedu.checks.course.bases import Bases
from rtedu.checks.course.inputs import TRACER, WHITE, Y, Z
from rtedu.checks.exercise import Exercise, Mistake
from rtedu.checks.predictions import Prediction
from rtedu.checks.renders import Renders
from rtedu.checks.samplers import Directions, Sampler, accepts, bin_shares
from rtedu.sampling import orthonormal_basis, random_hemisphere


def uniform(cosine: np.ndarray) -> np.ndarray:
    return 1.0 * (cosine > 0)


def lobe(power: float) -> Callable[[Directions], bool]:
    return lambda drawn: drawn.follow(lambda cosine: uniform(cosine) * np.abs(cosine) ** power)


def theta_uniform(drawn: Directions) -> bool:
    return drawn.follow(lambda cosine: uniform(cosine) / np.sqrt(1 - cosine**2))


def fixed_axis(drawn: Directions) -> bool:
    return any(replace(drawn, normal=axis).follow(uniform) for axis in (Y, Z))


def normalised_cube(drawn: Directions) -> bool:
    """They come from a cube, which is square either to the axes or to the normal."""
    small, middle, large = np.sort(np.abs(drawn.vectors)).T
    # Pushed back out to the cube, such directions cover its faces evenly.
    if even(small / middle, drawn.alpha) and even((middle / large) ** 2, drawn.alpha):
        return True

    def density(cosine: np.ndarray) -> np.ndarray:  # averaged over φ, as the cube's turn is unknown
        sideways = np.sqrt(1 - cosine**2)[..., None] * np.cos(np.linspace(0.01, 0.775, 40))
        return uniform(cosine) * np.mean(np.maximum(sideways, cosine[..., None]) ** -3, axis=-1)

    return accepts(drawn.counts().sum(axis=1), bin_shares(density).sum(axis=1), drawn.alpha)


def even(values: np.ndarray, alpha: float) -> bool:
    return accepts(np.histogram(values, 20, (0, 1))[0], np.full(20, 1 / 20), alpha)


def half_the_azimuths(drawn: Directions) -> bool:
    turns = np.sort(drawn.azimuths)
    gap = np.diff(turns, append=turns[0] + 2 * math.pi).max()
    return abs(gap - math.pi) < 0.05 and even(drawn.cosines, drawn.alpha)


def one_number(drawn: Directions) -> bool:
    """They lie on a curve: two at the same height are also at the same azimuth."""
    steps = np.diff(drawn.azimuths[np.argsort(drawn.cosines)])
    return (
        np.median(np.abs(steps)) < 0.01 and drawn.cosines.std() > 0.1 and drawn.azimuths.std() > 0.5
    )


HEMISPHERE_MISTAKES = [
    Mistake(
        "whole-sphere",
        "The directions cover the whole sphere, and half of them go under the surface.",
        lambda drawn: drawn.follow(np.ones_like),
    ),
    Mistake(
        "fixed-axis",
        "The hemisphere always faces the same way. It must turn with the normal.",
        fixed_axis,
    ),
    Mistake(
        "wrong-side",
        "The hemisphere faces away from the normal.",
        lambda drawn: drawn.follow(lambda cosine: uniform(-cosine)),
    ),
    Mistake(
        "theta-uniform",
        "They crowd round the pole, as when θ itself is uniform. Rings near the pole are "
        "small, and need fewer.",
        theta_uniform,
    ),
    Mistake(
        "cosine-weighted",
        "Their density follows cos θ. That is a useful sampler, but this one must be even.",
        lobe(1),
    ),
    Mistake(
        "cosine-cubed",
        "Their density follows cos³ θ, as when a point inside a ball is added to the normal.",
        lobe(3),
    ),
    Mistake(
        "normalised-cube",
        "They crowd towards the corners of a cube, which hold more points than its faces do.",
        normalised_cube,
    ),
    Mistake(
        "half-the-azimuths",
        "They go only half way round the normal. How many radians make a turn?",
        half_the_azimuths,
    ),
    Mistake(
        "one-random-number",
        "They lie on a single curve, as when one random number serves for both height and angle.",
        one_number,
    ),
]

EXERCISES = [
    Exercise(
        "share_near_pole",
        "05",
        None,
        points=1,
        tests=[
            Prediction(
                0.5,
                "Bands of equal height on a hemisphere have equal areas.",
                [
                    Mistake(
                        "theta-uniform",
                        "That is the share of the angle. Rings near the pole are small.",
                        2 / 3,
                    ),
                    Mistake(
                        "cosine-weighted",
                        "That is the share of the dome's shadow on the floor, not of the dome.",
                        0.75,
                    ),
                    Mistake("whole-sphere", "That is the share of a whole sphere.", 0.25),
                    Mistake("percentage", "Give the share as a number from 0 to 1.", 50),
                ],
            ),
        ],
    ),
    Exercise("orthonormal_basis", "05", "normal", [Bases()], library=[orthonormal_basis]),
    Exercise(
        "random_hemisphere",
        "05",
        "normal, rng",
        points=3,
        library=[random_hemisphere],
        required=["unit length"],
        tests=[
            Sampler(uniform, HEMISPHERE_MISTAKES),
        ],
    ),
    Exercise(
        "first_path_color",
        "05",
        TRACER,
        points=4,
        library=[tracers.first_path],
        tests=[
            Renders(
                tracers.first_path,
                paths.views(WHITE, gain=0.5),
                [
                    Mistake(
                        "already-weighted",
                        "This is physically right, which is three lessons too soon. "
                        "Here a bounce weighs only cos θ × colour.",
                        paths.model(),
                    ),
                    Mistake(
                        "cosine-weighted",
                        "The directions are drawn with a density of cos θ. Here they must "
                        "be uniform.",
                        paths.model(gain=0.5, lobe=1),
                    ),
                    *paths.common_mistakes(gain=0.5),
                ],
            ),
            paths.Trapped(),
        ],
    ),
]
