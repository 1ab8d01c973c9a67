"""Target pictures for the exercises that have no tracer in the library."""

import numpy as np

from rtedu import Material, Ray, Rng, Scene, Vec3, load_scene, reflect, render
from rtedu.display.showing import Picture, show
from rtedu.engine.language import tr


def _chequered(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    waves = np.sin(np.pi * hit.position.x) * np.sin(np.pi * hit.position.z)
    return hit.sphere.color * (0.5 if hit.index == 0 and waves < 0 else 1)


def chequered_floor() -> Picture:
    image = render(load_scene("still_life"), _chequered, width=320)
    return show(image, tr("The target: four flat discs on a floor of light and dark grey squares"))


def _banded(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    color = Vec3(0, 0, 0)
    for _ in range(100):
        hit = scene.intersect(ray)
        if hit is None or hit.sphere.material != Material.MIRROR:
            break
        ray = Ray(hit.position + 0.001 * hit.normal, reflect(ray.direction, hit.normal))
        color = color + Vec3(0.2, 0.08, 0.02)
    return color


def bounce_bands() -> Picture:
    image = render(load_scene("facing_mirrors"), _banded, width=320)
    return show(image, tr("The target: smooth bands that brighten down the corridor"))
