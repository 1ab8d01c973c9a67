"""Lesson 05: a first path tracer, which is too dark by a half at every diffuse bounce."""

from rtedu.geometry import OFFSET, Material, Ray
from rtedu.optics import reflect
from rtedu.rng import Rng
from rtedu.sampling import random_hemisphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot


def first_path(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """Bounce at random until the ray reaches the sky, which is the only light."""
    if depth > 100:
        return Vec3(0, 0, 0)
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    origin = hit.position + OFFSET * hit.normal
    if hit.sphere.material == Material.MIRROR:
        bounce = Ray(origin, reflect(ray.direction, hit.normal))
        return hit.sphere.color * first_path(scene, bounce, rng, depth + 1)

    direction = random_hemisphere(hit.normal, rng)
    incoming = first_path(scene, Ray(origin, direction), rng, depth + 1)
    return dot(direction, hit.normal) * hit.sphere.color * incoming
