"""The full path tracer: diffuse, mirror and glass spheres, lit by the sky and by each other."""

from rtedu.geometry import Hit, Material, Ray
from rtedu.optics import fresnel, reflect, refract
from rtedu.rng import Rng
from rtedu.sampling import cosine_hemisphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot

MAX_DEPTH = 100
ROULETTE_DEPTH = 4  # shorter paths carry most of the light, so they are never cut
OFFSET = 1e-4


def path(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    """One sample of the radiance that arrives along `ray`."""
    radiance = Vec3(0, 0, 0)
    throughput = Vec3(1, 1, 1)  # the share of light found from here on that reaches the eye
    for bounce in range(depth, MAX_DEPTH + 1):
        hit = scene.intersect(ray)
        if hit is None:
            return radiance + throughput * scene.sky
        if not hit.inside:
            radiance += throughput * hit.sphere.emission

        ray, weight = scatter(ray, hit, rng)
        throughput *= weight

        # Russian roulette: end dim paths early, and let the survivors count for those ended.
        if bounce >= ROULETTE_DEPTH:
            survival = min(1.0, max(throughput.x, throughput.y, throughput.z))
            if rng.random() >= survival:
                break
            throughput /= survival
    return radiance


def scatter(ray: Ray, hit: Hit, rng: Rng) -> tuple[Ray, Vec3]:
    """The path's next ray, and its weight: BRDF × cosine / pdf."""
    sphere, normal = hit.sphere, hit.normal
    above = hit.position + OFFSET * normal
    if sphere.material == Material.DIFFUSE:
        # (color / pi) × cosine / (cosine / pi) leaves the colour alone.
        return Ray(above, cosine_hemisphere(normal, rng)), sphere.color

    if sphere.material == Material.GLASS:
        eta = sphere.ior if hit.inside else 1 / sphere.ior
        through = refract(ray.direction, normal, eta)
        if through is not None:
            reflectance = fresnel(-dot(ray.direction, normal), -dot(through, normal), eta)
            if rng.random() >= reflectance:
                # Refraction squeezes or spreads a beam, which scales its radiance by eta².
                weight = sphere.transparency * eta * eta * sphere.color
                return Ray(hit.position - OFFSET * normal, through), weight
    return Ray(above, reflect(ray.direction, normal)), sphere.color
