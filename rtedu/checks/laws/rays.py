"""Watch the rays that an answer sends into a scene."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rtedu.checks.exercise import Law
from rtedu.checks.values import Args, attempt
from rtedu.engine.language import later, tr
from rtedu.geometry import Hit, Material, Ray
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot, length, normalize

NEAR = 0.05  # a ray that starts this close to a hit leaves from it
NO_OFFSET = later(
    "New rays start on the surface itself. Rounding leaves some hit points just under "
    "it, and those rays strike it from below."
)
OFFSET_INWARDS = later("New rays start under the surface. Which way does the normal point?")

Trail = list[tuple[Ray, Hit | None]]


def watched(scene: Scene, trail: Trail, opens: int | None = None) -> Scene:
    """A scene that notes each ray in `trail`. After `opens` rays, all others escape."""

    def intersect(ray: Ray, *more: Any, **options: Any) -> Hit | None:
        escapes = opens is not None and len(trail) >= opens
        trail.append((ray, hit := None if escapes else scene.intersect(ray, *more, **options)))
        return hit

    twin = copy.copy(scene)
    object.__setattr__(twin, "intersect", intersect)
    return twin


class Departure(NamedTuple):
    """A ray that leaves from `hit`, and what it meets."""

    hit: Hit
    ray: Ray
    meets: Hit | None

    @property
    def height(self) -> float:
        return dot(self.ray.origin - self.hit.position, self.hit.normal)

    @property
    def cosine(self) -> float:
        return dot(normalize(self.ray.direction), self.hit.normal)

    @property
    def strikes_itself(self) -> bool:
        meets, hit = self.meets, self.hit
        return bool(
            meets and meets.index == hit.index and length(meets.position - hit.position) < NEAR
        )

    def parallel(self, other: "Departure") -> bool:
        return length(normalize(self.ray.direction) - normalize(other.ray.direction)) < 1e-4


def departures(function: Callable[..., Any], args: Args) -> list[Departure]:
    """The rays that a call sends from its first hit, which may be one of its arguments."""
    trail: Trail = []
    attempt(function, tuple(watched(a, trail) if isinstance(a, Scene) else a for a in args))
    given = [arg for arg in args if isinstance(arg, Hit)]
    first = given[0] if given else trail.pop(0)[1] if trail else None
    if first is None:
        return []
    leaving = (Departure(first, *step) for step in trail if isinstance(step[0], Ray))
    near = [each for each in leaving if length(each.ray.origin - first.position) < NEAR]
    # After a ray that strikes the same spot, the others leave from that second hit.
    return near[: next((n for n, each in enumerate(near, 1) if each.strikes_itself), len(near))]


def same_rays(
    answer: Callable[..., Any], model: Callable[..., Any], inputs: Sequence[Args]
) -> bool:
    """Whether the two send their first new ray alike, from the same side, if both send one."""
    for args in inputs:
        yours, its = departures(answer, args)[:1], departures(model, args)[:1]
        for one, other in zip(yours, its, strict=False):
            sides = [(each.height > 0) - (each.height < 0) for each in (one, other)]
            if not one.parallel(other) or (
                sides[0] != sides[1] and max(one.cosine, one.height) > 0
            ):
                return False
    return True


def broken(
    answer: Callable[..., Any], reference: Callable[..., Any], inputs: Sequence[Args]
) -> Law | None:
    """What is wrong with the new rays, if it is so for most of these failing inputs."""
    found = [_fault(departures(answer, args), departures(reference, args)) for args in inputs]
    laws = [law for law in found if law]
    return next((a for a in laws if sum(a.name == b.name for b in laws) > len(inputs) / 2), None)


def _fault(yours: list[Departure], right: list[Departure]) -> Law | None:
    if len(yours) == len(right) == 1 and not yours[0].parallel(right[0]):
        one, other = (
            Vec3(*(round(v, 3) for v in each[0].ray.direction)) for each in (yours, right)
        )
        hint = tr(
            "New rays go the wrong way. From the hit at {position}, yours goes along "
            "{one}, where it should go along {other}.",
            position=yours[0].hit.position,
            one=one,
            other=other,
        )
        return Law("wrong-direction", hint)
    for each in yours:
        if each.strikes_itself and each.cosine > 0:
            if each.height < 0:
                return Law("offset-inwards", OFFSET_INWARDS)
            if each.height == 0:
                return Law("no-offset", NO_OFFSET)
        if (
            each.strikes_itself
            and each.cosine < -0.2
            and each.hit.sphere.material == Material.GLASS
        ):
            hint = tr(
                "A ray that goes into the glass starts outside it, and strikes it again at once."
            )
            return Law("offset-outwards", hint)
    return None
