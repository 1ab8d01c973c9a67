"""The full path tracer: any shape and material, lit by lamps and the sky, through fog."""

import math
from typing import Any

from rtedu.lights import mis_weight
from rtedu.materials import bounce, cosine_factor
from rtedu.rays import Hit, Ray
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot

MAX_DEPTH = 100
DIM = 0.25  # a path that carries less than this plays Russian roulette
OFFSET = 1e-4


def path(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """One sample of the radiance that arrives along `ray`."""
    radiance = Vec3(0, 0, 0)
    throughput = Vec3(1, 1, 1)  # the share of light found from here on that reaches the eye
    pdf = 0.0  # of the bounce that made this ray, or 0 if aiming could not have made it too
    for _ in range(depth, MAX_DEPTH + 1):
        hit = scene.intersect(ray)
        if scene.fog is not None:
            hit = scene.fog.collide(ray, hit, rng)
        if hit is None:
            return radiance + throughput * sky_by_chance(scene, ray, pdf)
        radiance += throughput * lamp_by_chance(scene, ray, hit, pdf)

        material, outgoing = hit.shape.bsdf, -ray.direction
        if not hasattr(material, "scatter"):
            radiance += throughput * aim_at_light(scene, hit, material, outgoing, rng)
        incoming, weight, pdf = bounce(material, hit, outgoing, rng)
        throughput *= weight
        side = math.copysign(OFFSET, dot(incoming, hit.normal))
        ray = Ray(hit.position + side * hit.normal, incoming)

        # Russian roulette: end dim paths early, and let the survivors count for those ended.
        survival = max(throughput.x, throughput.y, throughput.z) / DIM
        if survival < 1:
            if rng.random() >= survival:
                break
            throughput /= survival
    return radiance


def sky_by_chance(scene: Scene, ray: Ray, pdf: float) -> Vec3:
    """The light that an escaping ray finds, less the share that aiming has had."""
    environment = scene.environment
    if environment is None:
        return scene.sky
    share = mis_weight(pdf, environment.pdf(ray.direction)) if pdf else 1.0
    return share * environment.radiance(ray.direction)


def lamp_by_chance(scene: Scene, ray: Ray, hit: Hit, pdf: float) -> Vec3:
    """The light that the surface at `hit` gives off, less the share that aiming has had."""
    emission = hit.shape.emission
    if emission.x + emission.y + emission.z == 0 or hit.inside:
        return Vec3(0, 0, 0)
    if pdf and scene.lamps is not None:
        return mis_weight(pdf, scene.lamps.pdf(ray.origin, hit)) * emission
    return emission


def aim_at_light(scene: Scene, hit: Hit, material: Any, outgoing: Vec3, rng: Rng) -> Vec3:
    """One sample of the light that `hit` sends on from a lamp, and one from the environment."""
    total = Vec3(0, 0, 0)
    point = hit.position + OFFSET * hit.normal
    if scene.lamps is not None:
        lamp, chance = scene.lamps.choose(point, rng)
        incoming, distance, pdf = lamp.aim(point, rng)
        share = sent_on(scene, hit, material, outgoing, incoming, distance, chance * pdf)
        total += share * lamp.shape.emission
    if scene.environment is not None:
        incoming, light, pdf = scene.environment.sample(rng)
        total += sent_on(scene, hit, material, outgoing, incoming, math.inf, pdf) * light
    return total


def sent_on(
    scene: Scene, hit: Hit, material: Any, outgoing: Vec3, incoming: Vec3, far: float, pdf: float
) -> Vec3:
    """BRDF × cosine × visibility × MIS weight / pdf, for light from the distance `far`."""
    cosine = cosine_factor(material, hit, incoming)
    if cosine == 0 or pdf == 0:
        return Vec3(0, 0, 0)
    shadow_ray = Ray(hit.position + OFFSET * hit.normal, incoming)
    if dot(incoming, hit.normal) < 0:  # from behind, so step through the surface first
        step = 2 * OFFSET / cosine
        shadow_ray, far = Ray(shadow_ray.at(step), incoming), far - step
    if scene.blocked(shadow_ray, far - OFFSET):
        return Vec3(0, 0, 0)
    share = mis_weight(pdf, material.pdf(hit, outgoing, incoming)) * cosine / pdf
    if scene.fog is not None:
        share *= scene.fog.transmittance(shadow_ray, far)
    return share * material.evaluate(hit, outgoing, incoming)
