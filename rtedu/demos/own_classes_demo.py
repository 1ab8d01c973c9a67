"""Lesson 14: a tracer that asks its objects needs no change when the objects do."""

from dataclasses import astuple

import ipywidgets

from rtedu import Camera, Knob, Ray, Rng, Scene, Vec3
from rtedu.demos import tiny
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
    eye = Vec3(*astuple(tiny.EYE))
    view = Scene(camera=Camera(eye, Vec3(eye.x, eye.y, 0), tiny.FOV))
    alt = tr("A ball that carries smaller balls, which carry smaller ones, on a chequered floor")
    return Live(view, tracer, controls, 560, 315, samples=256, alt=alt, sampler="sobol")
