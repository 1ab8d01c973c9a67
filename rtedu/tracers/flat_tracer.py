"""Lesson 01: which sphere is it?"""

from rtedu.geometry import Ray
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3


def flat(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """Show each sphere in its own colour, unlit."""
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    return hit.sphere.color
