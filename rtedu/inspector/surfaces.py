"""Decide what each ray met, when the tracer may have geometry that is not in the scene."""

import math
from contextlib import suppress
from dataclasses import dataclass

from rtedu.geometry import Hit, Ray
from rtedu.inspector.foreign import Finding
from rtedu.inspector.recorder import TracedRay
from rtedu.scene import Scene
from rtedu.vector import Vec3, cross, dot, length, normalize

NEAR = 0.02  # a ray that starts this close to a hit starts from it: more than any usual offset
OUTSIDE = -1  # the index of a surface that is not among the scene's shapes


@dataclass(frozen=True)
class OwnSurface:
    """Stands in a Hit for geometry that only the tracer knows. `name` is empty if it has none."""

    name: str
    material = None


def is_sound(ray: Ray) -> bool:
    """Whether the ray has a place and a direction, and so can be followed and drawn."""
    return all(map(math.isfinite, (*ray.origin, *normalize(ray.direction))))


def _along(ray: Ray, point: Vec3) -> float:
    return dot(point - ray.origin, ray.direction) / dot(ray.direction, ray.direction)


def _own_hit(ray: Ray, found: Finding) -> Hit:
    t = _along(ray, found.position)
    return Hit(t, found.position, found.normal, False, OwnSurface(found.name), OUTSIDE)


def _search(scene: Scene, ray: Ray) -> Hit | None:
    with suppress(Exception):  # a shape of the learner's may fail, and the tracer never asked it
        return scene.intersect(ray)
    return None


def _in_scene(scene: Scene, ray: Ray, point: Vec3) -> bool:
    slack, direction = 1e-6 * (1 + length(point - ray.origin)), normalize(ray.direction)
    with suppress(Exception):
        hit = Scene.intersect(scene, Ray(point - slack * direction, direction))
        return hit is not None and hit.t < 2 * slack
    return False


def settle_hits(scene: Scene, rays: list[TracedRay], own_tests: bool) -> None:
    """Set each ray's `hit`. `own_tests` says that the tracer tested rays without the scene."""
    rays = [traced for traced in rays if is_sound(traced.ray)]
    outside = {r: [f for f in r.findings if not _in_scene(scene, r.ray, f.position)] for r in rays}
    uses_scene = not own_tests or any(r.intersected or outside[r] != r.findings for r in rays)
    for traced in rays:
        ray, own = traced.ray, outside[traced]
        if traced.limit is not None or (uses_scene and not traced.intersected):
            traced.hit = _search(scene, ray)
        traced.tested = traced.intersected or not uses_scene
        hit = traced.hit
        if hit is not None and not _is_listed(scene, hit):  # from a subclass of Scene
            names = (f.name for f in own if f.position == hit.position)
            traced.hit = _own_hit(ray, Finding(hit.position, next(names, ""), hit.normal))
            continue
        # With no function to find it, a surface still shows in the one point that is asked for.
        if not own and len(traced.points) == 1 and not _in_scene(scene, ray, traced.points[0]):
            own = [Finding(traced.points[0], "")]
        nearest = min((_own_hit(ray, found) for found in own), key=lambda h: h.t, default=None)
        if nearest is not None and 0 < nearest.t < (hit.t if hit else math.inf):
            traced.hit, traced.tested = nearest, True
    for place, traced in enumerate(rays):
        _explain_start(traced.ray.origin, rays[:place])


def _is_listed(scene: Scene, hit: Hit) -> bool:
    if hit.index not in range(len(scene.shapes)):
        return False
    return hit.shape is scene.shapes[hit.index] or getattr(hit.surface, "instance", -1) >= 0


def _explain_start(start: Vec3, earlier: list[TracedRay]) -> None:
    """A ray that starts part of the way along another shows where that one really stopped."""
    for traced in earlier:
        if math.dist(traced.ray.origin, start) <= NEAR:
            return
        if (hit := traced.hit) is not None:
            gap = start - hit.position
            lifted = length(gap) < 0.5 and length(cross(gap, hit.normal)) < 1e-9 < length(
                hit.normal
            )
            if lifted or length(gap) <= NEAR:
                return
    for traced in reversed(earlier):
        t = _along(traced.ray, start)
        before_its_hit = 0 < t < (traced.hit.t if traced.hit else math.inf)
        if before_its_hit and math.dist(traced.ray.at(t), start) <= NEAR:
            traced.hit, traced.tested = _own_hit(traced.ray, Finding(traced.ray.at(t), "")), True
            return
