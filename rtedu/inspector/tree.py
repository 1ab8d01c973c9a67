"""Arrange recorded rays as a tree, and name each by the way that it leaves its surface."""

import math
from collections.abc import Iterable
from contextlib import suppress

from rtedu.geometry import Material, Ray
from rtedu.inspector.recorder import TracedRay
from rtedu.optics import reflect
from rtedu.scene import LIGHT, Scene
from rtedu.vector import Vec3, dot, length, normalize

NEAR = 0.02  # a ray that starts this close to a hit starts from it: more than any usual offset


def is_finite(numbers: Iterable[float]) -> bool:
    return all(map(math.isfinite, numbers))


def is_sound(ray: Ray) -> bool:
    """Whether the ray has a place and a direction, and so can be followed and drawn."""
    return is_finite((*ray.origin, *normalize(ray.direction)))


def grow(scene: Scene, rays: list[TracedRay], random: bool) -> list[TracedRay]:
    """Fill in hits, parents, depths and kinds. Returns the rays with each before its children."""
    for traced in rays:
        if not traced.intersected and is_sound(traced.ray):
            with suppress(ArithmeticError):
                traced.hit = scene.intersect(traced.ray)

    # Recursion says which ray led to which. Within one call, as in a loop, geometry has to.
    made_by: dict[TracedRay | None, list[TracedRay]] = {}
    for traced in rays[1:]:
        assert traced.parent is not None
        earlier = made_by.setdefault(traced.parent, [traced.parent])
        traced.parent = parent = _source(traced.ray, earlier)
        traced.depth = parent.depth + 1
        parent.children.append(traced)
        if traced.color is None:
            earlier.append(traced)

    ordered, waiting = [], rays[:1]
    while waiting:
        ordered.append(traced := waiting.pop())
        traced.kind = _kind(scene, traced, random)
        waiting += reversed(traced.children)
    return ordered


def _source(ray: Ray, earlier: list[TracedRay]) -> TracedRay:
    """The ray from whose hit `ray` starts. Failing that, the one that its maker was given."""
    if not is_finite(ray.origin):
        return earlier[-1]
    gaps = {
        other: math.dist(other.hit.position, ray.origin)
        for other in earlier
        # Two rays from one point are siblings, however short the first of them is.
        if other.hit is not None and other.ray.origin != ray.origin
    }
    nearest = min(gaps.values(), default=math.inf)
    # Offsets are alike, so of the hits that are about as near as any, the latest is the one.
    close = [other for other, gap in gaps.items() if gap <= min(1.5 * nearest, NEAR)]
    return close[-1] if close else earlier[0]


def _along(direction: Vec3, other: Vec3) -> bool:
    return dot(normalize(direction), normalize(other)) > 1 - 1e-7


def _kind(scene: Scene, traced: TracedRay, random: bool) -> str:
    ray, parent = traced.ray, traced.parent
    if not is_sound(ray):
        return "NaN"
    if parent is None or ray.origin == scene.camera.position:
        return "camera"
    dead_end = traced.color is None and not traced.children
    lights = [LIGHT, *(scene.spheres[index].center - ray.origin for index in scene.lights)]
    if dead_end and any(_along(ray.direction, light) for light in lights):
        return "shadow"
    if (hit := parent.hit) is not None and length(hit.position - ray.origin) <= NEAR:
        if _along(ray.direction, reflect(parent.ray.direction, hit.normal)):
            return "reflected"
        if hit.sphere.material == Material.GLASS and dot(ray.direction, hit.normal) < 0:
            return "refracted"
    return "shadow" if dead_end and not random else "scattered"
