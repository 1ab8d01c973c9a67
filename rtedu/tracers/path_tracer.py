"""The full path tracer: any shape and material, lit by lamps and the sky, through fog."""

import math
from typing import Any

from rtedu.lights import mis_weight
from rtedu.materials import bounce, cosine_factor, most_reflected
from rtedu.rays import FINE_OFFSET, Hit, Ray, spawn_ray
from rtedu.rng import Rng
from rtedu.sampling import one_number
from rtedu.scene import Scene
from rtedu.tracers.caustic_sampler import CausticSampler
from rtedu.vector import Vec3, dot

MAX_DEPTH = 100
ROULETTE = 0.3  # roulette begins when a path has dimmed to about this fraction of its first bounce


def path(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """One sample of the radiance along `ray`, with next-event estimation, MIS and roulette."""
    radiance = Vec3(0, 0, 0)
    throughput = Vec3(1, 1, 1)  # the fraction of light found from here on that reaches the eye
    pdf = 0.0  # of the bounce that made `ray`, or 0 if it came from the eye, a mirror or glass
    threshold = 0.0  # a path that is dimmer than this plays roulette
    caustics = CausticSampler()  # it only lessens noise, so skip it on a first reading
    for _ in range(depth, MAX_DEPTH + 1):
        hit = scene.intersect(ray)
        if scene.fog is not None:
            hit = scene.fog.collide(ray, hit, rng)
        if hit is None:
            return radiance + throughput * caustics.weight * sky_by_chance(scene, ray, pdf)
        radiance += throughput * caustics.weight * emitted_light(scene, ray, hit, pdf)

        material, outgoing = hit.shape.bsdf, -ray.direction
        smooth = hasattr(material, "scatter")  # a mirror or glass, which no shadow ray can light
        brightness = max(throughput * most_reflected(material, hit))
        if not smooth:
            # Russian roulette: end dim paths early, and let the survivors count for those ended.
            if brightness < threshold or brightness == 0:
                if one_number(rng) * threshold >= brightness:
                    break
                throughput *= threshold / brightness
            threshold = threshold or ROULETTE * (brightness + 0.1)

        # With the bounce first, the processor can work it out while it waits for a shadow ray.
        incoming, weight, pdf = bounce(material, hit, outgoing, rng)
        if not smooth:
            radiance += throughput * sample_lights(scene, hit, material, outgoing, rng)
        if scene.targets is not None:
            radiance += throughput * caustics.sample(scene, ray, hit, pdf, brightness, rng)
        throughput *= weight
        if max(throughput) == 0:
            break
        ray = spawn_ray(hit, incoming)
    return radiance


def sky_by_chance(scene: Scene, ray: Ray, pdf: float) -> Vec3:
    """The light that an escaping ray finds, times its MIS weight against sampling the sky."""
    environment = scene.environment
    if environment is None or pdf == 0:
        return scene.background(ray.direction)
    light, sky_pdf = environment.look(ray.direction, environment.peaks)
    return pdf / (pdf + sky_pdf) * light  # the balance heuristic, which suits a broad source


def emitted_light(scene: Scene, ray: Ray, hit: Hit, pdf: float) -> Vec3:
    """The light that `hit` gives off, times its MIS weight against sampling the lamps."""
    emission = hit.shape.emission
    if emission.x + emission.y + emission.z == 0 or hit.inside:
        return Vec3(0, 0, 0)
    if pdf and scene.lamps is not None:
        return mis_weight(pdf, scene.lamps.pdf(ray.origin, hit)) * emission
    return emission


def sample_lights(scene: Scene, hit: Hit, material: Any, outgoing: Vec3, rng: Rng) -> Vec3:
    """Next-event estimation: the light that `hit` reflects from one lamp, and from the sky."""
    total = Vec3(0, 0, 0)
    point = hit.position + FINE_OFFSET * hit.normal
    if scene.lamps is not None:
        lamp, chance = scene.lamps.choose(point, rng)
        incoming, distance, pdf = lamp.aim(point, rng)
        weight = light_weight(scene, hit, material, outgoing, incoming, distance, chance * pdf)
        total += weight * lamp.shape.emission
    if scene.environment is not None:
        incoming, light, pdf = scene.environment.sample(rng, scene.environment.peaks)
        total += light_weight(scene, hit, material, outgoing, incoming, math.inf, pdf) * light
    return total


def light_weight(
    scene: Scene, hit: Hit, material: Any, outgoing: Vec3, incoming: Vec3, far: float, pdf: float
) -> Vec3:
    """BRDF × cosine × visibility × MIS weight / pdf, for light from the distance `far`."""
    cosine = cosine_factor(material, hit, incoming)
    if cosine == 0 or pdf == 0:
        return Vec3(0, 0, 0)
    shadow_ray = Ray(hit.position + FINE_OFFSET * hit.normal, incoming)
    if dot(incoming, hit.normal) < 0:  # the light is behind, so step through the surface first
        step = 2 * FINE_OFFSET / cosine
        shadow_ray, far = Ray(shadow_ray.at(step), incoming), far - step
    bounce_pdf = material.pdf(hit, outgoing, incoming)
    if far == math.inf:
        weight = cosine / (pdf + bounce_pdf)  # the balance heuristic, as in `sky_by_chance`
    else:
        weight = cosine * pdf / (pdf * pdf + bounce_pdf * bounce_pdf)  # the power heuristic
    weight = 0.0 if scene.blocked(shadow_ray, far - FINE_OFFSET) else weight
    if scene.fog is not None and weight > 0:
        weight *= scene.fog.transmittance(shadow_ray, far)
    return weight * material.evaluate(hit, outgoing, incoming)
