"""Lesson 12: two ways to find a lamp, and the two together."""

import math

from rtedu.geometry import OFFSET, Ray
from rtedu.lights import cone_pdf, mis_weight, towards_sphere
from rtedu.rng import Rng
from rtedu.sampling import cosine_hemisphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot


def direct(
    scene: Scene, ray: Ray, rng: Rng, depth: int = 0, bounce: bool = True, aim: bool = True
) -> Vec3:
    """Lamplight after one diffuse bounce, found by bouncing at random, by aiming, or by both."""
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    total = Vec3(0, 0, 0) if hit.inside else hit.sphere.emission
    point = hit.position + OFFSET * hit.normal
    for index in scene.lights:
        lamp = scene.spheres[index]
        for aiming in (False, True):
            if aiming and aim:
                direction = towards_sphere(point, lamp, rng)
            elif bounce and not aiming:
                direction = cosine_hemisphere(hit.normal, rng)
            else:
                continue
            cosine = dot(direction, hit.normal)
            found = scene.intersect(Ray(point, direction))
            if cosine > 0 and found is not None and found.index == index and not found.inside:
                aim_pdf, bounce_pdf = aim * cone_pdf(point, lamp), bounce * cosine / math.pi
                pdf, other_pdf = (aim_pdf, bounce_pdf) if aiming else (bounce_pdf, aim_pdf)
                brdf = hit.sphere.color / math.pi
                total += mis_weight(pdf, other_pdf) * brdf * lamp.emission * cosine / pdf
    return total
