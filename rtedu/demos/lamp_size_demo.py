"""Lesson 12: light sampling finds a small lamp, BSDF sampling a large one, and MIS both."""

from functools import partial

import ipywidgets

from rtedu import Camera, Scene, Sphere, Vec3, tracers
from rtedu.engine.language import tr
from rtedu.widgets.live_view import Live

GAP = 1.2  # from the floor to the bottom of the lamp


def _lit_by(radius: float) -> Scene:
    # This radiance gives the floor under the lamp the same light at every size.
    glow = 1.1 * ((radius + GAP) / radius) ** 2 * Vec3(1, 0.9, 0.7)
    spheres = [
        Sphere(Vec3(0, -1000, 0), 1000, Vec3(0.6, 0.6, 0.6)),
        Sphere(Vec3(0.7, 0.4, 0.3), 0.4, Vec3(0.9, 0.35, 0.05)),
        Sphere(Vec3(0, GAP + radius, 0), radius, Vec3(0, 0, 0), emission=glow),
    ]
    return Scene(spheres, Camera(Vec3(0, 1.1, 4), Vec3(0.2, 0.4, 0), 40))


def lamp_size() -> Live:
    """Direct light by the three strategies, held at four samples in each pixel."""
    strategies: dict[str, tracers.Tracer] = {
        tr("BSDF sampling"): partial(tracers.direct, aim=False),
        tr("Light sampling"): partial(tracers.direct, bounce=False),
        tr("Both, with MIS"): tracers.direct,
    }
    radii = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 20, 100]
    radius = ipywidgets.SelectionSlider(options=radii, value=0.2, description=tr("Lamp's radius"))
    alt = tr("A ball under a round lamp three times, with different amounts of noise")
    return Live(_lit_by, strategies, {"radius": radius}, 256, 256, samples=4, alt=alt)
