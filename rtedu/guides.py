"""Two tracers whose pictures guide a denoiser: they show the scene's edges with little noise."""

import math
from typing import Any

from rtedu.glass import RoughGlass, ThinGlass
from rtedu.lamps import emitted
from rtedu.materials import Diffuse, RoughMirror, bounce
from rtedu.metallic_roughness import MetallicRoughness, Transmissive
from rtedu.rays import Ray, spawn_ray
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

MAX_DEPTH = 8
SHARP = 0.03  # GGX's alpha, below which a reflection is sharp enough to show edges


def albedo(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    """The unlit colour of what the ray sees, from 0 to 1."""
    return look(scene, ray, rng)[0]


def normal(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    """The normal of what the ray sees, from -1 to 1."""
    return look(scene, ray, rng)[1]


def look(scene: Scene, ray: Ray, rng: Rng) -> tuple[Vec3, Vec3]:
    """The colour and the normal of the sky or the first matt surface, past mirrors and glass."""
    tint, clear = Vec3(1, 1, 1), 1.0  # what mirrors and glass let through, and what fog does
    color, facing = Vec3(0, 0, 0), Vec3(0, 0, 0)
    for _ in range(MAX_DEPTH):
        hit = scene.intersect(ray)
        if scene.fog is not None:
            clear *= scene.fog.transmittance(ray, math.inf if hit is None else hit.t)
        if hit is None:
            color, facing = squeezed(scene.background(ray.direction)), -ray.direction
            break
        material, glow = hit.surface.bsdf, emitted(hit)
        color, facing = hit.color + squeezed(glow), hit.normal
        if max(glow) > 0 or is_matt(material):
            break
        incoming, weight, _ = bounce(material, hit, -ray.direction, rng)
        if max(weight) == 0 or not is_clear(material):
            color = weight  # On average, this is the albedo of any material.
            break
        tint, ray = tint * weight, spawn_ray(hit, incoming)
    color = clear * tint * color + 0.5 * (1 - clear)  # Fog fades everything to grey.
    return Vec3(min(color.x, 1.0), min(color.y, 1.0), min(color.z, 1.0)), clear * facing


def squeezed(light: Vec3) -> Vec3:
    """Light of any strength as a colour below 1, in which clouds still differ from the sky."""
    return light / (1 + light)


def is_clear(material: Any) -> bool:
    """Whether other things can be seen in this material, or through it."""
    if isinstance(material, Transmissive):
        return material.transmission > 0.5 and material.roughness**2 < SHARP
    if isinstance(material, MetallicRoughness):
        return material.metallic > 0.5 and material.roughness**2 < SHARP
    if isinstance(material, (RoughMirror, RoughGlass, ThinGlass)):
        return material.roughness < SHARP
    return hasattr(material, "scatter")


def is_matt(material: Any) -> bool:
    """Whether the hit's colour is all that this material shows. A learner's may ignore it."""
    known = Diffuse, RoughMirror, RoughGlass, ThinGlass, MetallicRoughness, Transmissive
    return isinstance(material, known) and not is_clear(material)
