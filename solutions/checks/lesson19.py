"""A picture of your own."""

import math
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from rtedu.checks import Args, Cases, Exercise, Mistake, Prediction, slips
from rtedu.engine.language import later
from rtedu.vector import Vec3, length

from .final_project import FinalProject


def to_ring(point: Vec3, radius: float, thickness: float, slips: Collection[str] = ()) -> float:
    x, y, z = (point.x, point.z, point.y) if "ring-upright" in slips else point
    outwards = (length(point) if "from-the-centre" in slips else math.hypot(x, z)) - radius
    to_circle = abs(outwards) if "height-ignored" in slips else math.hypot(outwards, y)
    if "squared" in slips:
        return to_circle**2 - thickness**2
    distance = to_circle - thickness / (2 if "thickness-halved" in slips else 1)
    return abs(distance) if "unsigned" in slips else distance


RING_SLIPS = {
    "ring-upright": later("This ring stands on its edge. It should lie flat, around the y axis."),
    "from-the-centre": later(
        "It uses the distance from the origin, where that from the axis is needed."
    ),
    "height-ignored": later("The height plays no part, so this is an endless pipe."),
    "squared": later("That is 0 on the surface, but it is no distance, so it is not a safe step."),
    "thickness-halved": later("`thickness` is already measured from the circle to the surface."),
    "unsigned": later("Inside the ring, the distance should be negative."),
}


def around_ring(low: float, high: float, rng: np.random.Generator) -> list[Args]:
    """Points between `low` and `high` thicknesses from the circle."""
    cases: list[Args] = []
    for _ in range(12):
        radius, thickness = rng.uniform(1.5, 3), rng.uniform(0.2, 0.7)
        away, (turn, tilt) = thickness * rng.uniform(low, high), rng.uniform(0, math.tau, 2)
        out = radius + away * math.cos(tilt)
        point = Vec3(out * math.cos(turn), away * math.sin(tilt), out * math.sin(turn))
        cases.append((point, radius, thickness))
    return cases


def welch(yours: Sequence[float], theirs: Sequence[float], slips: Collection[str] = ()) -> float:
    counts = np.array([len(yours), len(yours if "one-count" in slips else theirs)])
    counts = counts ** (0 if "spread-of-one" in slips else 2 if "count-squared" in slips else 1)
    variances = np.array([np.var(yours, ddof=1), np.var(theirs, ddof=1)]) / counts
    error = np.sqrt(variances).sum() if "errors-added" in slips else np.sqrt(variances.sum())
    if "pooled" in slips:
        spread = (variances * counts * (counts - 1)).sum() / (counts.sum() - 2)
        error = np.sqrt(spread * (1 / counts).sum())
    if "theirs-exact" in slips:
        error = np.sqrt(variances[0])
    difference = np.mean(yours) - np.mean(theirs)
    return float((difference if "signed" in slips else abs(difference)) / error)


WELCH_SLIPS = {
    "signed": later("When yours is the darker one, the result is negative, and passes any limit."),
    "spread-of-one": later("It divides by the spread of single renders. A mean of many is surer."),
    "one-count": later(
        "Both variances are divided by the length of `yours`. The lists may differ."
    ),
    "errors-added": later("The two standard errors are added. It is their squares that add up."),
    "pooled": later("The two variances are pooled, as if both tracers were equally noisy."),
    "theirs-exact": later("Only your own noise counts. The other mean has an error too."),
    "count-squared": later("The error of a mean falls as 1/√N, and not as 1/N."),
}


def runs(shift: float, rng: np.random.Generator) -> list[Args]:
    sizes = [(8, 8), (8, 12), (16, 9), (10, 10)]
    return [
        (rng.normal(0.5 + shift, 0.02, m).tolist(), rng.normal(0.5, 0.01, n).tolist())
        for m, n in sizes
    ]


EXERCISES = [
    Exercise(
        "render_minutes",
        "19",
        None,
        section="Getting to the finished picture",
        points=1,
        tests=[
            Prediction(
                19.2,
                later("The time grows with the number of pixels, times the samples in each."),
                [
                    Mistake(
                        "noise-linear", later("Four times the samples only halve the noise."), 4.8
                    ),
                    Mistake(
                        "noise-rooted", later("The samples go with the square, not the root."), 2.4
                    ),
                    Mistake("width-only", later("The picture grows in height as well."), 3.2),
                    Mistake(
                        "same-samples", later("Less noise needs more samples in each pixel."), 1.2
                    ),
                    Mistake("seconds", later("That is in seconds."), 1152),
                ],
                tolerance=0.02,
            ),
        ],
    ),
    Exercise(
        "ring_distance",
        "19",
        "point, radius, thickness",
        section="A worked project: the splash",
        tests=[
            Cases(
                to_ring,
                {
                    later("outside"): partial(around_ring, 1.1, 6),
                    later("inside"): partial(around_ring, 0, 0.9),
                    later("on the axis"): [(Vec3(0, y, 0), 2.0, 0.5) for y in (0, 1.5, -3)],
                },
                slips(to_ring, RING_SLIPS),
            ),
        ],
    ),
    Exercise(
        "errors_apart",
        "19",
        "yours, theirs",
        section="Test 2: a law that must hold",
        required=["equal means"],
        tests=[
            Cases(
                welch,
                {
                    later("equal means"): [([0.25, 0.75] * 4, [0.375, 0.625] * 4)],
                    later("a tracer that is too bright"): partial(runs, 0.05),
                    later("a tracer that is too dark"): partial(runs, -0.05),
                },
                slips(welch, WELCH_SLIPS),
            ),
        ],
    ),
    Exercise(
        "final_project",
        "19",
        "",
        [FinalProject()],
        section="The brief",
        points=3,
        required=["the tracer runs"],
    ),
]
