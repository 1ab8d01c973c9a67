"""Lenses and fog."""

import math
from collections.abc import Collection
from functools import partial

import numpy as np

from rtedu import fog, tracers
from rtedu.camera import Viewport
from rtedu.checks import Args, Cases, Exercise, Mistake, Prediction, Renders, slips
from rtedu.engine.language import later
from rtedu.sampling import random_in_disc

from . import clouds
from .lenses import LensRays


def developed(pixels: np.ndarray, stops: float, slips: Collection[str] = ()) -> np.ndarray:
    gain = 2 * stops if "stops-multiplied" in slips else 2.0**stops
    gain = stops**2 if "stops-squared" in slips else gain
    power = 1 if "no-gamma" in slips else 1 / 2.2
    x = pixels * (1 if "exposed-late" in slips else gain)
    x = np.minimum(x, 1) if "clamped-first" in slips else x
    if "gamma-first" in slips:
        return x**power / (1 + x**power)
    return (x / (1 + x) * (gain if "exposed-late" in slips else 1)) ** power


DEVELOP_SLIPS = {
    "stops-multiplied": later(
        "Each stop doubles the light, so 3 stops are 8 times, and 0 stops 1."
    ),
    "gamma-first": later(
        "The curve gets display values. It is made for light, and gamma comes last."
    ),
    "stops-squared": later("The base and the power are swapped in the exposure."),
    "no-gamma": later("The result is still linear light."),
    "exposed-late": later(
        "The results are those of exposing after the curve, which can push values above 1 again. "
        "Does every part of the curve get the exposed light?"
    ),
    "clamped-first": later(
        "A clamp before the curve throws away the highlights that it is there for."
    ),
}
LATE_AND_CLIPPED = Mistake(
    "exposed-late",
    DEVELOP_SLIPS["exposed-late"],
    lambda pixels, stops: developed(pixels, stops, ["exposed-late"]).clip(0, 1),
)


def exposures(stops: list[float], rng: np.random.Generator) -> list[Args]:
    return [(10 ** rng.uniform(-2, 1.5, (2, 2, 3)), each) for each in stops]


EXERCISES = [
    Exercise(
        "through_smoke",
        "18",
        None,
        section="Beer's law",
        points=1,
        tests=[
            Prediction(
                0.6**4,
                later("Think of it as layers of the old smoke, each one metre thick."),
                [
                    Mistake(
                        "doubled-once", later("Both the density and the length are doubled."), 0.36
                    ),
                    Mistake(
                        "divided", later("More fog takes a power of the share, not a part."), 0.15
                    ),
                    Mistake("divided", later("Doubling the density squares the share."), 0.18),
                    Mistake("divided", later("Doubling the density squares the share."), 0.09),
                    Mistake("share-lost", later("That is the share that is stopped."), 1 - 0.6**4),
                    Mistake(
                        "share-as-density", later("40% is a share, and not σ."), math.exp(-1.6)
                    ),
                    Mistake("per-cent", later("Give it as a number from 0 to 1."), 100 * 0.6**4),
                ],
                tolerance=0.02,
            ),
        ],
    ),
    Exercise(
        "lens_ray",
        "18",
        "direction, aperture, focus, rng",
        [LensRays()],
        section="The thin lens",
        sections={"A random point on a disc": "radius-uniform square-lens part-of-the-lens"},
        points=3,
        library=[Viewport.lens_ray, random_in_disc],
        required=["unit directions"],
    ),
    Exercise(
        "develop",
        "18",
        "pixels, stops",
        section="More light than a screen can show",
        required=["black"],
        tests=[
            Cases(
                developed,
                {
                    later("black"): [(np.zeros((1, 2, 3)), 1.0)],
                    later("one or two stops up"): partial(exposures, [1.0, 2.0]),
                    later("any exposure"): partial(exposures, [3.0, 0.0, 0.5, 5.0, -2.0]),
                },
                [*slips(developed, DEVELOP_SLIPS), LATE_AND_CLIPPED],
                keeps_input=True,
            ),
        ],
    ),
    Exercise(
        "cloud_color",
        "18",
        "scene, ray, rng",
        [Renders(tracers.path, clouds.views(), clouds.MISTAKES, laws=None), clouds.GivesUp()],
        section="A path through fog",
        sections={
            "Jump straight to the next droplet": "times-density no-logarithm log-base-10",
            "Trap: paying twice": "paid-twice",
        },
        points=4,
        library=[tracers.path, fog.free_path, fog.Fog.collide],
    ),
]
