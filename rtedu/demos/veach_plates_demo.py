"""Lesson 17: BSDF sampling wins where the lobe is narrower than the lamp, and loses elsewhere."""

from dataclasses import replace
from functools import partial

import ipywidgets

from rtedu import Hit, Ray, Rng, Scene, Vec3, dot, load_scene, tracers
from rtedu.engine.language import tr
from rtedu.materials import bounce
from rtedu.rays import OFFSET
from rtedu.tracers.path_tracer import emitted_light, sample_lights
from rtedu.widgets.live_view import Live

BSDF, LIGHT, BOTH = range(3)


def _light_sample(scene: Scene, hit: Hit, outgoing: Vec3, rng: Rng) -> Vec3:
    """A sample of the lamps, with no MIS weight."""
    if scene.lamps is None:
        return Vec3(0, 0, 0)
    point = hit.position + OFFSET * hit.normal
    lamp, chance = scene.lamps.choose(point, rng)
    incoming, distance, pdf = lamp.aim(point, rng)
    cosine = dot(incoming, hit.normal)
    if cosine <= 0 or pdf == 0 or scene.blocked(Ray(point, incoming), distance - OFFSET):
        return Vec3(0, 0, 0)
    brdf = hit.shape.bsdf.evaluate(hit, outgoing, incoming)
    return brdf * lamp.shape.emission * (cosine / (chance * pdf))


def lamplight(scene: Scene, ray: Ray, rng: Rng, depth: int = 0, strategy: int = BOTH) -> Vec3:
    """The light of the lamps after one bounce off any rough material."""
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    total, material, outgoing = hit.shape.emission, hit.shape.bsdf, -ray.direction
    if hasattr(material, "scatter"):
        return total
    if strategy == LIGHT:
        return total + _light_sample(scene, hit, outgoing, rng)
    if strategy == BOTH:
        total += sample_lights(scene, hit, material, outgoing, rng)
    incoming, weight, pdf = bounce(material, hit, outgoing, rng)
    onward = Ray(hit.position + OFFSET * hit.normal, incoming)
    found = scene.intersect(onward)
    if found is None:
        return total
    return total + weight * emitted_light(scene, onward, found, pdf if strategy == BOTH else 0.0)


def veach_plates() -> Live:
    """Veach's plates by the three strategies, held at eight samples in each pixel."""
    scene = load_scene("veach_plates")

    def roughened(factor: float) -> Scene:
        return scene.with_shapes(replace(s, roughness=factor * s.roughness) for s in scene.shapes)

    strategies: dict[str, tracers.Tracer] = {
        tr("BSDF sampling"): partial(lamplight, strategy=BSDF),
        tr("Light sampling"): partial(lamplight, strategy=LIGHT),
        tr("Both, with MIS"): partial(lamplight, strategy=BOTH),
    }
    factors = [0.1, 0.25, 0.5, 1, 2, 4]
    factor = ipywidgets.SelectionSlider(options=factors, value=1, description=tr("Roughness ×"))
    alt = tr(
        "Four lamps reflected in four plates, three times, with the noise in different corners"
    )
    return Live(roughened, strategies, {"factor": factor}, 320, 280, samples=8, alt=alt)
