"""Lesson 16: BSDF sampling copes with a cloudy sky, but only light sampling finds the sun."""

import ipywidgets

from rtedu import (
    Camera,
    Environment,
    Ray,
    Rng,
    Scene,
    Sphere,
    Vec3,
    assets,
    cosine_hemisphere,
    tracers,
)
from rtedu.engine.language import tr
from rtedu.geometry import OFFSET
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live


def _outdoors(sun: float, turn: int) -> Scene:
    spheres = [
        Sphere(Vec3(0, -1000, 0), 1000, Vec3(0.45, 0.42, 0.36)),
        Sphere(Vec3(-0.4, 0.6, 0), 0.6, Vec3(0.8, 0.8, 0.8)),
        Sphere(Vec3(0.7, 0.35, 0.5), 0.35, Vec3(0.8, 0.25, 0.05)),
    ]
    sky = Environment(assets.sky(sun=sun, width=256), strength=0.8, rotate=turn)
    return Scene(spheres, Camera(Vec3(0, 1.2, 4.5), Vec3(0, 0.55, 0), 32), environment=sky)


def _bouncing(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    weight = Vec3(1, 1, 1)
    for _ in range(20):
        hit = scene.intersect(ray)
        if hit is None:
            return weight * scene.background(ray.direction)
        weight *= hit.color
        ray = Ray(hit.position + OFFSET * hit.normal, cosine_hemisphere(hit.normal, rng))
    return Vec3(0, 0, 0)


def sun_strength() -> Live:
    """Two balls under a sky, with and without light sampling, held at 16 samples in each pixel."""
    pair: dict[str, tracers.Tracer] = {
        tr("BSDF sampling"): _bouncing,
        tr("With light sampling"): tracers.path,
    }
    controls = {
        "sun": ipywidgets.SelectionSlider(options=[0, 0.1, 0.3, 1], description=tr("Sun")),
        "turn": slider(tr("Turn the sky (degrees)"), 105, 0, 360, 15),
    }
    alt = tr("Two balls outdoors, twice. In sunshine, only the first is covered in specks")
    return Live(_outdoors, pair, controls, 360, 270, samples=16, alt=alt)
