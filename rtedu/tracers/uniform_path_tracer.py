"""Lesson 08: the Monte Carlo estimate of reflected light, with every factor in sight."""

import math

from rtedu.geometry import OFFSET, Material, Ray
from rtedu.optics import reflect
from rtedu.rng import Rng
from rtedu.sampling import random_hemisphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot


def uniform_path(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """One sample of the radiance that arrives along `ray`, among diffuse and mirror spheres."""
    if depth > 100:
        return Vec3(0, 0, 0)
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    origin = hit.position + OFFSET * hit.normal
    if hit.sphere.material == Material.MIRROR:
        direction = reflect(ray.direction, hit.normal)
        weight = hit.sphere.color
    else:
        direction = random_hemisphere(hit.normal, rng)
        pdf = 1 / (2 * math.pi)  # per solid angle
        brdf = hit.sphere.color / math.pi
        weight = brdf * dot(direction, hit.normal) / pdf
    return weight * uniform_path(scene, Ray(origin, direction), rng, depth + 1)
