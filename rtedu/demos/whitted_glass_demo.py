"""Lesson 09: what the index of refraction, transparency and depth do to a glass ball."""

from dataclasses import replace

from rtedu import Knob, Material, Ray, Rng, Scene, Vec3, load_scene, tracers
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live

LIMIT = Knob(0)


def _tracer(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    return tracers.whitted(scene, ray, rng, depth, int(LIMIT.value))


def whitted_glass() -> Live:
    """The five spheres under Whitted's tracer, shown without gamma as the original is."""
    scene = load_scene("five_spheres")
    glass = next(sphere for sphere in scene.spheres if sphere.material == Material.GLASS)

    def with_glass(ior: float, transparency: float) -> Scene:
        new = replace(glass, ior=ior, transparency=transparency)
        return scene.with_shapes([new if old is glass else old for old in scene.shapes])

    controls = {
        "ior": slider(tr("Index of refraction"), glass.ior, 0.8, 2.4, 0.02),
        "transparency": slider(tr("Transparency"), glass.transparency, 0, 1, 0.05),
        LIMIT: slider(tr("Depth limit"), 5, 0, 8),
    }
    alt = tr("A red glass ball among three mirror balls")
    return Live(with_glass, _tracer, controls, samples=16, gamma=1, alt=alt)
