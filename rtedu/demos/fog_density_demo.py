"""Lesson 18: from a haze to something that looks solid."""

import ipywidgets

from rtedu import Camera, Scene, Sphere, Vec3, tracers
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live


def _foggy(density: float, albedo: float) -> Scene:
    spheres = [
        Sphere(Vec3(0, -1000, 0), 1000, Vec3(0.2, 0.25, 0.35)),
        Sphere(Vec3(0, 1, 0), 1, albedo * Vec3(1, 1, 1), "fog", density=density),
        Sphere(Vec3(0.9, 0.5, -1.8), 0.5, Vec3(0.9, 0.25, 0.05)),
        Sphere(Vec3(-7, 7, 3), 1.5, Vec3(0, 0, 0), emission=Vec3(42, 37, 29)),
    ]
    return Scene(spheres, Camera(Vec3(0, 2, 6), Vec3(0.3, 0.85, 0), 28), Vec3(0.08, 0.1, 0.14))


def fog_density() -> Live:
    """A ball of fog of radius 1, lit from one side, with a solid ball behind it."""
    densities = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20]
    controls = {
        "density": ipywidgets.SelectionSlider(
            options=densities, value=1, description=tr("Density σ")
        ),
        "albedo": slider(tr("Albedo"), 0.95, 0, 1, 0.05),
    }
    alt = tr("A ball of fog, through which an orange ball shows more or less clearly")
    return Live(_foggy, tracers.path, controls, 480, 320, alt=alt)
