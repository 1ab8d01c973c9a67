"""Lesson 02: matte surfaces under one distant light."""

from rtedu.geometry import OFFSET, Hit, Ray
from rtedu.rng import Rng
from rtedu.scene import LIGHT, Scene
from rtedu.vector import Vec3, dot


def shade(scene: Scene, hit: Hit, light: Vec3 = LIGHT, offset: float = OFFSET) -> Vec3:
    """The colour of a diffuse surface, lit from the unit direction `light`."""
    shadow_ray = Ray(hit.position + offset * hit.normal, light)
    if scene.intersect(shadow_ray) is not None:
        return Vec3(0, 0, 0)
    return hit.sphere.color * max(dot(light, hit.normal), 0)


def diffuse(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """Shade every sphere as diffuse, whatever its material."""
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    return shade(scene, hit)
