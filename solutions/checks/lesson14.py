"""Your own renderer."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np

from rtedu.camera import Camera, Viewport
from rtedu.checks import Args, Cases, Exercise, Mistake, Prediction, Text, slips
from rtedu.engine.language import later
from rtedu.vector import Vec3, cross, normalize

from .inputs import BLACK, Y, Z, point
from .lesson00 import CAMERA_SLIPS
from .own_ball import BALL
from .own_classes import Kit, Used
from .own_tracer import PATH_TRACER
from .own_varnish import VARNISH
from .own_vector import VECTOR, components
from .own_world import WORLD


def pinhole_ray(
    asked: str,
    eye: Vec3,
    target: Vec3,
    fov: float,
    width: int,
    height: int,
    x: float,
    y: float,
    slips: Collection[str] = (),
) -> Any:
    if asked == "ray.origin":
        return components(eye)
    forward = normalize(target if "target-as-direction" in slips else target - eye)
    right = cross(forward, Y) if "axes-not-unit" in slips else normalize(cross(forward, Y))
    up = Y if "up-not-tilted" in slips else cross(right, forward)
    angle = fov if "degrees-as-radians" in slips else math.radians(fov)
    pixel = 2 * math.tan(angle / 2) / (width if "fov-horizontal" in slips else height)
    half = 0.5 * ("half-added" in slips)
    across = (x + half - width / 2) * pixel * (-1 if "mirrored" in slips else 1)
    if "aspect-in-the-angle" in slips:
        across *= math.tan(width / height * angle / 2) / (width / 2 * pixel)
    upwards = (height / 2 - y - half) * pixel * (-1 if "upside-down" in slips else 1)
    direction = forward + across * right + upwards * up
    return components(direction if "not-unit" in slips else normalize(direction))


PINHOLE_SLIPS = {
    "mirrored": later(
        "Left and right are swapped. Is a cross product in the wrong order, or does `x` count the "
        "wrong way?"
    ),
    "upside-down": later("The picture is upside down. Rows count downwards, and `up` points up."),
    "target-as-direction": later("`target` is a point, and this takes it for a direction."),
    "axes-not-unit": later(
        "The view narrows as the camera tilts. The cross product of two unit vectors has "
        "length 1 only if they are at right angles."
    ),
    "up-not-tilted": later(
        "The image plane stays upright when the camera looks down. Its own up must be at "
        "right angles to the line of sight."
    ),
    "degrees-as-radians": later("`fov` is in degrees, and this takes it for radians."),
    "fov-horizontal": later(
        "This takes `fov` across the picture. It is the vertical field of view."
    ),
    "aspect-in-the-angle": CAMERA_SLIPS["aspect-in-the-angle"],
    "half-added": later(
        "Half a pixel is added. `x` and `y` already say where in the pixel to look."
    ),
    "not-unit": later("The direction points the right way, but its length is not 1."),
}


def aiming(Pinhole: Any, kit: Kit) -> Callable[..., Any]:
    def aimed(
        asked: str, eye: Vec3, target: Vec3, fov: float, width: int, height: int, x: float, y: float
    ) -> Any:
        ray = Pinhole(kit.vector(eye), kit.vector(target), fov, width, height).ray(x, y)
        return None if ray is None else components(getattr(ray, asked.removeprefix("ray.")))

    return aimed


def views(tilt: float, rng: np.random.Generator) -> list[Args]:
    """Cameras that look up or down by as much as `tilt` for each unit that they look along."""
    cases: list[Args] = []
    for turn in rng.uniform(0, 2 * math.pi, 12):
        eye, (width, height) = point(rng), rng.integers(20, 400, 2).tolist()
        sight = Vec3(math.cos(turn), rng.uniform(-tilt, tilt), math.sin(turn)) * rng.uniform(2, 6)
        place = rng.uniform(0, width), rng.uniform(0, height)
        cases.append((eye, eye + sight, rng.uniform(20, 100), width, height, *place))
    return [(Text(asked), *case) for case in cases for asked in ("ray.direction", "ray.origin")]


PLACES = (100, 50), (0, 0), (200, 100), (150.5, 20.25)
EXERCISES = [
    Exercise(
        "third_pixel",
        "14",
        None,
        points=1,
        section="One object, two names",
        tests=[
            Prediction(
                1.5,
                later("How many objects do `total` and `BLACK` name between them?"),
                [
                    Mistake(
                        "assumed-copied",
                        later("That is the first pixel. Does `total = BLACK` make a copy?"),
                        0.5,
                    ),
                    Mistake("one-call-short", later("That is the second pixel."), 1.0),
                    Mistake(
                        "not-averaged", later("That is the sum. What does `pixel` return?"), 6.0
                    ),
                ],
            )
        ],
    ),
    VECTOR,
    BALL,
    WORLD,
    VARNISH,
    Exercise(
        "Pinhole",
        "14",
        "eye, target, fov, width, height",
        library=[Camera.viewport, Viewport.ray],
        section="The camera and the file",
        tests=[
            Used(
                lambda kit: (kit.vector(BLACK), kit.vector(-Z), 60, 200, 100),
                aiming,
                Cases(
                    pinhole_ray,
                    {
                        later("looking along -z"): [
                            (Text("ray.direction"), BLACK, -Z, 60, 200, 100, *at) for at in PLACES
                        ],
                        later("turned"): partial(views, 0),
                        later("turned and tilted"): partial(views, 1.5),
                    },
                    slips(pinhole_ray, PINHOLE_SLIPS),
                    redundant=("asked",),
                ),
            )
        ],
    ),
    PATH_TRACER,
]
