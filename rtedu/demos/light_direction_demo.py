"""Lesson 02: shading and shadows follow the light."""

import math

from rtedu import Knob, Ray, Rng, Scene, Vec3, load_scene
from rtedu.engine.language import tr
from rtedu.tracers.diffuse_tracer import shade
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live

AZIMUTH, ELEVATION = Knob(0.0), Knob(0.0)  # in degrees; azimuth 0 is behind the camera


def _tracer(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    azimuth, elevation = math.radians(AZIMUTH.value), math.radians(ELEVATION.value)
    level = Vec3(math.sin(azimuth), 0, math.cos(azimuth))
    return shade(scene, hit, math.cos(elevation) * level + Vec3(0, math.sin(elevation), 0))


def light_direction() -> Live:
    """The still life under a distant light that two sliders move. It opens at `LIGHT`."""
    controls = {
        AZIMUTH: slider(tr("Azimuth (degrees)"), 45, -180, 180, 5),
        ELEVATION: slider(tr("Elevation (degrees)"), 35, 0, 90),
    }
    alt = tr("Four matte balls and their shadows under a movable light")
    return Live(load_scene("still_life"), _tracer, controls, samples=16, alt=alt)
