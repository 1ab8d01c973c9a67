"""A refinement of `path`: diffuse surfaces send extra rays at glass and mirrors, for caustics."""

import math
from typing import Any

from rtedu.caustics import target_pdf
from rtedu.materials import Diffuse
from rtedu.rays import FINE_OFFSET, Hit, Ray, spawn_ray
from rtedu.rng import Rng
from rtedu.sampling import in_cone, one_number
from rtedu.vector import Vec3, dot

MAX_DEPTH = 100
LEAST_RATE = 0.25  # the dimmest path still sends this fraction of the rays of the brightest


class CausticSampler:
    """Follows one path. The path may find the same caustic by itself, so MIS weighs the two."""

    def __init__(self) -> None:
        self.weight = 1.0  # the MIS weight of the light that the path itself finds next
        self.rate = 0.0  # the fraction of the extra rays that the last rough surface sent
        self.pdf = 0.0  # of the path's last bounce

    def sample(
        self, scene: Any, ray: Ray, hit: Hit, pdf: float, brightness: float, rng: Rng
    ) -> Vec3:
        """The caustic light that `hit` reflects. `pdf` is that of the path's bounce from there."""
        material, last_pdf, self.pdf = hit.shape.bsdf, self.pdf, pdf
        if hasattr(material, "scatter"):
            if last_pdf:  # the path has gone from a rough surface to a smooth one
                extra_pdf = self.rate * target_pdf(scene.targets, ray.origin, ray.direction)
                self.weight = last_pdf / (last_pdf + extra_pdf)
            return Vec3(0, 0, 0)
        self.weight, self.rate = 1.0, 0.0
        if type(material) is not Diffuse:
            return Vec3(0, 0, 0)
        self.rate = min(max(brightness, LEAST_RATE), 1.0)
        return hit.color * extra_rays(scene, hit, self.rate, rng)


def extra_rays(scene: Any, hit: Hit, rate: float, rng: Rng) -> Vec3:
    """The light that rays at the scene's targets find, weighted by the balance heuristic."""
    total, point = Vec3(0, 0, 0), hit.position + FINE_OFFSET * hit.normal
    for target in scene.targets:
        axis, size, rays = target.cone(point)
        for _ in range(int(rate * rays + one_number(rng))):
            ray = Ray(point, in_cone(axis, size, rng))
            pdf = dot(ray.direction, hit.normal) / math.pi
            if pdf > 0 and max(light := specular_chain(scene, ray, rng)) > 0:
                extra_pdf = rate * target_pdf(scene.targets, point, ray.direction)
                total += light * (pdf / (pdf + extra_pdf))
    return total


def specular_chain(scene: Any, ray: Ray, rng: Rng) -> Vec3:
    """The light that `ray` finds after one smooth surface or more, and after no other."""
    total, throughput = Vec3(0, 0, 0), Vec3(1, 1, 1)
    for count in range(MAX_DEPTH):
        hit = scene.intersect(ray)
        if hit is None:
            return total + throughput * scene.background(ray.direction) if count > 0 else total
        if count > 0 and not hit.inside:
            total += throughput * hit.shape.emission
        material = hit.shape.bsdf
        if not hasattr(material, "scatter"):
            break
        incoming, weight = material.scatter(hit, -ray.direction, rng)
        throughput, ray = throughput * weight, spawn_ray(hit, incoming)
    return total
