"""Lesson 14: a tracer that asks its objects needs no change when the objects do."""

from dataclasses import astuple
from functools import cache

import ipywidgets

from rtedu import Camera, Knob, Ray, Rng, Scene, Vec3
from rtedu.demos import tiny
from rtedu.demos.measured import Measured
from rtedu.engine.language import later, tr, translated
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live

JADE, IVORY = tiny.Matte(tiny.Vec(0.1, 0.55, 0.35)), tiny.Matte(tiny.Vec(0.8, 0.75, 0.65))
MATERIALS: dict[str, tiny.Material] = {
    later("Gold"): tiny.GOLD,
    later("Jade"): JADE,
    later("Tiles"): tiny.Chequer(tiny.GOLD, IVORY),
}
MOST_LEVELS = 3


class _Chosen:
    """Whichever material the knob points at."""

    def __init__(self, choice: Knob) -> None:
        self.choice, self.materials = choice, list(MATERIALS.values())

    def scatter(self, ray: tiny.Ray, hit: tiny.Hit, rng: tiny.Random) -> tuple[tiny.Vec, tiny.Vec]:
        return self.materials[int(self.choice.value)].scatter(ray, hit, rng)


@cache
def _mean_tests(levels: int) -> float:
    """The balls of the flake that a camera ray is tested on, counted as the lesson does."""
    tests = 0

    class Counted(tiny.Sphere):
        def hit(self, ray: tiny.Ray) -> tiny.Hit | None:
            nonlocal tests
            tests += 1
            return super().hit(ray)

    def counted(shape: tiny.Shape) -> tiny.Shape:
        if isinstance(shape, tiny.Group):
            return tiny.Group([counted(part) for part in shape.shapes], shape.center, shape.reach)
        return Counted(**vars(shape))

    flake = counted(tiny.flake(tiny.Sphere(tiny.Y, 1, tiny.GOLD), levels))
    camera = tiny.Camera(tiny.EYE, tiny.FOV, 40, 40)
    for pixel in range(1600):
        flake.hit(camera.ray(pixel % 40 + 0.5, pixel // 40 + 0.5))
    return tests / 1600


def own_classes() -> Live:
    """The tiny renderer's flake, with a choice of its material and of how far it branches."""
    material, levels = Knob(0), Knob(0)
    worlds = [tiny.evening(_Chosen(material), count) for count in range(MOST_LEVELS + 1)]

    def tracer(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
        own = tiny.Ray(tiny.Vec(*ray.origin), tiny.Vec(*ray.direction))
        color = tiny.trace(worlds[int(levels.value)], own, rng)
        return Vec3(color.x, color.y, color.z)

    options = [(translated(name), place) for place, name in enumerate(MATERIALS)]
    controls = {
        levels: slider(tr("Levels"), 1, 0, MOST_LEVELS),
        material: ipywidgets.SelectionSlider(options=options, description=tr("Material")),
    }

    def cost() -> str:
        chosen = controls[levels].value
        return tr(
            "Balls in the flake: {balls}. Tested for each ray: {tests:.1f}.",
            balls=sum(9**level for level in range(chosen + 1)),
            tests=_mean_tests(chosen),
        )

    eye = Vec3(*astuple(tiny.EYE))
    view = Scene(camera=Camera(eye, Vec3(eye.x, eye.y, 0), tiny.FOV))
    alt = tr("A ball that carries smaller balls, which carry smaller ones, on a chequered floor")
    return Measured(cost, view, tracer, controls, 560, 315, samples=256, alt=alt, sampler="sobol")
