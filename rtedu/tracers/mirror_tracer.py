"""Lesson 03: a mirror shows whatever the reflected ray sees."""

from rtedu.geometry import OFFSET, Material, Ray
from rtedu.optics import reflect
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.tracers.diffuse_tracer import shade
from rtedu.vector import Vec3


def mirror(scene: Scene, ray: Ray, rng: Rng, depth: int = 0, limit: int = 100) -> Vec3:
    """Follow mirrors until the ray escapes, lands on a diffuse surface, or is past `limit`."""
    if depth > limit:
        return Vec3(0, 0, 0)
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    if hit.sphere.material == Material.MIRROR:
        bounce = Ray(hit.position + OFFSET * hit.normal, reflect(ray.direction, hit.normal))
        return hit.sphere.color * mirror(scene, bounce, rng, depth + 1, limit)
    return shade(scene, hit)
