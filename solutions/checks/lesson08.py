"""Monte Carlo path tracing."""

import math
from collections.abc import Collection

import numpy as np

from rtedu import tracers
from rtedu.checks.cases import Args, Cases
from rtedu.checks.exercise import Exercise, Mistake, slips
from rtedu.checks.predictions import Prediction
from rtedu.checks.renders import Renders
from rtedu.vector import Vec3, dot

from . import paths
from .inputs import TRACER, Y, arrival
from .substance import Substance

SKY = Vec3(1.25, 0.75, 0.5)


def bounce_weight(color: Vec3, normal: Vec3, direction: Vec3, slips: Collection[str] = ()) -> Vec3:
    brdf = color if "no-pi" in slips else color / math.pi
    cosine = 1 if "no-cosine" in slips else dot(direction, normal)
    pdf = 1 / ((4 if "whole-sphere" in slips else 2) * math.pi)
    return brdf * cosine * (1 if "no-pdf" in slips else pdf if "times-pdf" in slips else 1 / pdf)


WEIGHT_SLIPS = {
    "no-pi": (
        "The BRDF is π times too large. The colour is the share sent into all directions together."
    ),
    "times-pdf": (
        "The pdf is on the wrong side. Should a rarely drawn direction count for more or for less?"
    ),
    "no-pdf": "The pdf is left out, so one direction does not stand for the whole hemisphere.",
    "no-cosine": "Light from the horizon counts as much as light from overhead.",
    "whole-sphere": "That is the pdf for a whole sphere. The directions cover half of one.",
}


def bounces(rng: np.random.Generator) -> list[Args]:
    arrivals = (arrival(rng) for _ in range(20))
    return [(paths.ALBEDO, Y, Y), *((Vec3(*rng.random(3)), n, -d) for d, n in arrivals)]


DISAGREE = "The directions are drawn with one density, and weighted as if they had another."
PATH_MISTAKES = [
    Mistake(
        "no-brdf-or-pdf",
        "That is what happens when the BRDF's 1/π and the pdf are both left out.",
        paths.model(gain=0.5),
    ),
    Mistake("no-pi", WEIGHT_SLIPS["no-pi"], paths.model(gain=math.pi)),
    Mistake(
        "no-pi+no-cosine",
        f"{WEIGHT_SLIPS['no-pi']}\n{WEIGHT_SLIPS['no-cosine']}",
        paths.model(gain=math.pi, cosine=0),
    ),
    Mistake("no-pdf", WEIGHT_SLIPS["no-pdf"], paths.model(gain=1 / (2 * math.pi))),
    Mistake("times-pdf", WEIGHT_SLIPS["times-pdf"], paths.model(gain=1 / (2 * math.pi) ** 2)),
    Mistake(
        "no-pi+times-pdf",
        f"{WEIGHT_SLIPS['no-pi']}\n{WEIGHT_SLIPS['times-pdf']}",
        paths.model(gain=1 / (4 * math.pi)),
    ),
    Mistake("whole-sphere", WEIGHT_SLIPS["whole-sphere"], paths.model(gain=2)),
    Mistake("sampler-and-pdf-disagree", DISAGREE, paths.model(lobe=1)),
    Mistake("sampler-and-pdf-disagree", DISAGREE, paths.model(gain=0.5, cosine=0)),
    Mistake(
        "cosine-cubed",
        "The directions follow cos³ θ, as when a point inside a ball is added to the "
        "normal. A furnace cannot see that.",
        paths.model(lobe=3, gain=0.5, cosine=0),
    ),
    Mistake(
        "white-sky",
        "A ray that escapes comes back white, whatever the scene's sky is.",
        paths.model(sky=0),
    ),
    *paths.common_mistakes(gain=1),
]

EXERCISES = [
    Exercise(
        "furnace_pixel",
        "08",
        None,
        points=1,
        tests=[
            Prediction(
                0.3,
                "Every ray that leaves the ball reaches the sky, so L_i is a constant.",
                [
                    Mistake(
                        "no-brdf-or-pdf",
                        "That is what the tracer of lesson 05 shows, and it is too dark.",
                        0.15,
                    ),
                    Mistake("white-sky", "That is the value under a sky of radiance 1.", 0.6),
                    Mistake("color-lost", "Only a white ball matches the sky.", 0.5),
                    Mistake("no-pi", WEIGHT_SLIPS["no-pi"], 0.3 * math.pi),
                    Mistake(
                        "not-integrated",
                        "That is the BRDF times L_i. What does the cosine integrate to?",
                        0.3 / math.pi,
                    ),
                ],
            ),
        ],
    ),
    Exercise(
        "bounce_weight",
        "08",
        "color, normal, direction",
        tests=[
            Cases(
                bounce_weight,
                {"BRDF × cosine / pdf": bounces},
                slips(bounce_weight, WEIGHT_SLIPS, most=3),
                tolerance=1e-4,
            ),
        ],
    ),
    Exercise(
        "path_color",
        "08",
        TRACER,
        points=4,
        library=[tracers.uniform_path, tracers.path],
        tests=[
            Renders(tracers.path, paths.views(SKY, gain=1), PATH_MISTAKES),
            paths.Trapped(),
        ],
    ),
    Exercise("my_scene", "08", "", [Substance()], points=3, required=["a picture of your own"]),
]
