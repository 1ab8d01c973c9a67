"""Lesson 00: which way does the surface face?"""

from rtedu.geometry import Ray
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3


def normals(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """Show the normal's x, y and z as red, green and blue."""
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    return 0.5 * (hit.normal + Vec3(1, 1, 1))
