"""Arrange recorded rays as a tree, and name each by the way that it leaves its surface."""

import math
from collections.abc import Iterable

from rtedu.geometry import Material, Ray
from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.surfaces import NEAR, is_sound
from rtedu.optics import reflect
from rtedu.scene import LIGHT, Scene
from rtedu.vector import Vec3, dot, length, normalize


def is_finite(numbers: Iterable[float]) -> bool:
    return all(map(math.isfinite, numbers))


def grow(scene: Scene, rays: list[TracedRay], random: bool) -> list[TracedRay]:
    """Fill in parents, depths and kinds. Returns the rays with each before its children."""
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
    if traced.limit is not None:
        return "shadow"
    dead_end = traced.color is None and not traced.children
    lights = [LIGHT, *(scene.spheres[index].center - ray.origin for index in scene.lights)]
    if dead_end and any(_along(ray.direction, light) for light in lights):
        return "shadow"
    if (hit := parent.hit) is not None and length(hit.position - ray.origin) <= NEAR:
        if any(hit.normal) and _along(ray.direction, reflect(parent.ray.direction, hit.normal)):
            return "reflected"
        material = hit.shape.material  # one of the learner's own may let light through, too
        opaque = isinstance(material, Material) and material != Material.GLASS
        if not opaque and dot(ray.direction, hit.normal) < 0 < -dot(
            parent.ray.direction, hit.normal
        ):
            return "refracted"
    return "shadow" if dead_end and not random else "scattered"
