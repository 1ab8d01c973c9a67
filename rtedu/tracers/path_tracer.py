"""The full path tracer: any shape and material, lit by lamps and the sky, through fog."""

import math
from typing import Any

from rtedu.caustics import target_pdf
from rtedu.lights import mis_weight
from rtedu.materials import Diffuse, bounce, cosine_factor, most_reflected
from rtedu.rays import Hit, Ray
from rtedu.rng import Rng
from rtedu.sampling import in_cone, one_number
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot

MAX_DEPTH = 100
DIM = 0.3  # a path whose share falls below about this plays Russian roulette
LEAST_EFFORT = 0.25  # of the rays that `aim_through_glass` sends for a bright path
OFFSET = 1e-4


def path(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """One sample of the radiance that arrives along `ray`."""
    radiance = Vec3(0, 0, 0)
    throughput = Vec3(1, 1, 1)  # the share of light found from here on that reaches the eye
    pdf = 0.0  # of the bounce that made this ray, or 0 if aiming could not have made it too
    effort = 0.0  # that `aim_through_glass` spent at the last surface that was not smooth
    share = 1.0  # of light beyond glass, after what `aim_through_glass` has had
    dim = 0.0  # where roulette begins. It is set at the first surface that is not smooth
    for _ in range(depth, MAX_DEPTH + 1):
        hit = scene.intersect(ray)
        if scene.fog is not None:
            hit = scene.fog.collide(ray, hit, rng)
        if hit is None:
            return radiance + throughput * share * sky_by_chance(scene, ray, pdf)
        radiance += throughput * share * emitted_light(scene, ray, hit, pdf)

        material, outgoing = hit.shape.bsdf, -ray.direction
        smooth = hasattr(material, "scatter")
        if not smooth:
            # Russian roulette: end dim paths early, and let the survivors count for those ended.
            carried = brightest(throughput * most_reflected(material, hit))
            if carried == 0 or carried < dim:
                if one_number(rng) * dim >= carried:
                    break
                throughput *= dim / carried
            if dim == 0:  # noise shows against the pixel's own brightness
                dim = DIM * (carried + 0.1)
        elif scene.targets is not None and pdf:
            share = pdf / (pdf + effort * target_pdf(scene.targets, ray.origin, ray.direction))

        # With the bounce first, the processor can work it out while it waits for a shadow ray.
        incoming, weight, pdf = bounce(material, hit, outgoing, rng)
        if not smooth:
            radiance += throughput * sample_lights(scene, hit, material, outgoing, rng)
            effort, share = 0.0, 1.0
            if scene.targets is not None and type(material) is Diffuse:
                effort = min(max(carried, LEAST_EFFORT), 1.0)
                radiance += throughput * aim_through_glass(scene, hit, effort, rng)
        throughput *= weight
        if brightest(throughput) == 0:
            break
        ray = leave(hit, incoming)
    return radiance


def brightest(color: Vec3) -> float:
    return max(color.x, color.y, color.z)


def leave(hit: Hit, direction: Vec3) -> Ray:
    """The ray from just off the surface, on the side that `direction` leads to."""
    side = math.copysign(OFFSET, dot(direction, hit.normal))
    return Ray(hit.position + side * hit.normal, direction)


def sky_by_chance(scene: Scene, ray: Ray, pdf: float) -> Vec3:
    """The light that an escaping ray finds, less the share that aiming has had."""
    environment = scene.environment
    if environment is None or pdf == 0:
        return scene.background(ray.direction)
    light, sky_pdf = environment.look(ray.direction, environment.peaks)
    return pdf / (pdf + sky_pdf) * light  # MIS with no squares, which suits a broad source


def emitted_light(scene: Scene, ray: Ray, hit: Hit, pdf: float) -> Vec3:
    """The light that the surface at `hit` gives off, less the share that aiming has had."""
    emission = hit.shape.emission
    if emission.x + emission.y + emission.z == 0 or hit.inside:
        return Vec3(0, 0, 0)
    if pdf and scene.lamps is not None:
        return mis_weight(pdf, scene.lamps.pdf(ray.origin, hit)) * emission
    return emission


def sample_lights(scene: Scene, hit: Hit, material: Any, outgoing: Vec3, rng: Rng) -> Vec3:
    """One sample of the light that `hit` sends on from a lamp, and one from the environment."""
    total = Vec3(0, 0, 0)
    point = hit.position + OFFSET * hit.normal
    if scene.lamps is not None:
        lamp, chance = scene.lamps.choose(point, rng)
        incoming, distance, pdf = lamp.aim(point, rng)
        share = sent_on(scene, hit, material, outgoing, incoming, distance, chance * pdf)
        total += share * lamp.shape.emission
    if scene.environment is not None:
        incoming, light, pdf = scene.environment.sample(rng, scene.environment.peaks)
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
    other_pdf = material.pdf(hit, outgoing, incoming)
    if far == math.inf:
        share = cosine / (pdf + other_pdf)  # the rest of the weight in `sky_by_chance`
    else:
        share = cosine * pdf / (pdf * pdf + other_pdf * other_pdf)  # mis_weight / pdf
    share = 0.0 if scene.blocked(shadow_ray, far - OFFSET) else share
    if scene.fog is not None and share > 0:
        share *= scene.fog.transmittance(shadow_ray, far)
    return share * material.evaluate(hit, outgoing, incoming)


def aim_through_glass(scene: Any, hit: Hit, effort: float, rng: Rng) -> Vec3:
    """The light that a diffuse surface gets by way of glass and mirrors, with MIS weights."""
    total, point = Vec3(0, 0, 0), hit.position + OFFSET * hit.normal
    for target in scene.targets:
        axis, size, rays = target.cone(point)
        for _ in range(int(effort * rays + one_number(rng))):
            ray = Ray(point, in_cone(axis, size, rng))
            pdf = dot(ray.direction, hit.normal) / math.pi
            if pdf > 0 and brightest(light := beyond_glass(scene, ray, rng)) > 0:
                other_pdf = effort * target_pdf(scene.targets, point, ray.direction)
                total += light * (pdf / (pdf + other_pdf))
    return hit.color * total


def beyond_glass(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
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
        throughput, ray = throughput * weight, leave(hit, incoming)
    return total
