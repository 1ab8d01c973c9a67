"""Target pictures for the exercises that have no tracer in the library."""

import numpy as np

from rtedu.engine.display import Picture, show
from rtedu.files.scenefile import load_scene
from rtedu.geometry import Ray
from rtedu.renderer import render
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3


def _chequered(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    waves = np.sin(np.pi * hit.position.x) * np.sin(np.pi * hit.position.z)
    return hit.sphere.color * (0.5 if hit.index == 0 and waves < 0 else 1)


def chequered_floor() -> Picture:
    image = render(load_scene("still_life"), _chequered, width=320)
    return show(image, "The target: four flat discs on a floor of light and dark grey squares")
