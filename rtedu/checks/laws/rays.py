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
LONGEST = 150  # rays of one call that are compared
NO_OFFSET = later(
    "New rays start on the surface itself. Rounding leaves some hit points just under "
    "it, and those rays strike it from below."
)
OFFSET_INWARDS = later(
    "New rays start under the surface. Which way is the start moved from the hit, and which way "
    "does the normal point?"
)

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
    def gap(self) -> float:
        return length(self.ray.origin - self.hit.position)

    @property
    def aims_at_hit(self) -> bool:
        towards = self.hit.position - self.ray.origin
        return dot(towards, self.ray.direction) > 0.9999 * self.gap * length(self.ray.direction)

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


def _trail(function: Callable[..., Any], args: Args) -> Trail:
    trail: Trail = []
    attempt(function, tuple(watched(a, trail) if isinstance(a, Scene) else a for a in args))
    return trail


def _sent(trail: Trail, args: Args) -> list[Departure]:
    """The rays that a call sends after its first hit, which may be one of its arguments."""
    given = [arg for arg in args if isinstance(arg, Hit)]
    first = given[0] if given else trail[0][1] if trail else None
    rest = trail if given else trail[1:]
    return [Departure(first, *step) for step in rest if first and isinstance(step[0], Ray)]


def _elsewhere(sent: list[Departure]) -> Law | None:
    """Rays are sent, but none from the hit. One sent to it, as from a light, is no mistake."""
    if not sent or min(each.gap for each in sent) < NEAR:
        return None
    if not any(each.aims_at_hit for each in sent):
        return wrong_start(sent[0].gap)
    if len(sent) > 2 and all(each.ray == sent[0].ray for each in sent):
        return Law("ray-repeated", tr("One ray is sent again and again, and none leaves the hit."))
    return None


def wrong_start(gap: float) -> Law:
    hint = tr("A new ray starts {gap:.3g} away from the hit. Where should it start?", gap=gap)
    return Law("wrong-start", hint)


def _departures(sent: list[Departure]) -> list[Departure]:
    near = [each for each in sent if each.gap < NEAR]
    # After a ray that strikes the same spot, the others leave from that second hit.
    return near[: next((n for n, each in enumerate(near, 1) if each.strikes_itself), len(near))]


def same_rays(
    answer: Callable[..., Any], model: Callable[..., Any], inputs: Sequence[Args]
) -> bool:
    """Whether the two send their first new ray alike, from the same side, if both send one."""
    for args in inputs:
        yours, its = (_sent(_trail(function, args), args) for function in (answer, model))
        if _elsewhere(yours) and not _elsewhere(its):
            return False
        for one, other in zip(_departures(yours)[:1], _departures(its), strict=False):
            sides = [(each.height > 0) - (each.height < 0) for each in (one, other)]
            if not one.parallel(other) or (
                sides[0] != sides[1] and max(one.cosine, one.height) > 0
            ):
                return False
    return True


def broken(
    answer: Callable[..., Any], reference: Callable[..., Any], solution: Any, inputs: Sequence[Args]
) -> Law | None:
    """What is wrong with the new rays, if it is so for most of these failing inputs.

    `solution` is watched if `reference` finds its hits without `scene.intersect`.
    """

    def fault(args: Args) -> Law | None:
        yours, right = _trail(answer, args), _trail(reference, args)
        law = _fault(_sent(yours, args), _sent(right, args))
        return law or _astray(yours, right or _trail(solution, args))

    laws = [law for law in map(fault, inputs) if law]
    return next((a for a in laws if sum(a.name == b.name for b in laws) > len(inputs) / 2), None)


def _wrong_direction(hit: Hit, yours: Ray, right: Ray) -> Law:
    one, other = (Vec3(*(round(v, 3) for v in ray.direction)) for ray in (yours, right))
    hint = tr(
        "New rays go the wrong way. From the hit at {position}, yours goes along "
        "{one}, where it should go along {other}.",
        position=hit.position,
        one=one,
        other=other,
    )
    if hit.inside:
        hint += "\n" + tr("That hit is on the inside of a surface, where `hit.inside` is True.")
    return Law("wrong-direction", hint)


def _branches(trail: Trail) -> list[tuple[Ray, Hit, list[Ray]]]:
    """Each of the first hits, with the ray that finds it and those that leave it."""
    found: list[tuple[Ray, Hit, list[Ray]]] = []
    for place, (ray, hit) in enumerate(trail[:LONGEST]):
        if isinstance(ray, Ray) and not (place and ray is trail[place - 1][0]):  # not asked twice
            near = (each for each in found[::-1] if length(ray.origin - each[1].position) < NEAR)
            if source := next(near, None):
                source[2].append(ray)
            found += [(ray, hit, [])] if hit else []
    return found


def _astray(yours: Trail, right: Trail) -> Law | None:
    """At the first hit where the two part, one ray of the answer's goes another way."""

    def close(one: Ray, other: Ray) -> bool:
        return length(normalize(one.direction) - normalize(other.direction)) < NEAR

    if any(isinstance(ray, Ray) and not length(ray.direction) > 0 for ray, _ in yours):
        return None
    theirs = _branches(right)
    for arrival, hit, sent in _branches(yours):
        twins = (
            rays
            for ray, its, rays in theirs
            if length(its.position - hit.position) < NEAR / 5
            and its.inside == hit.inside
            and close(ray, arrival)
        )
        if (due := next(twins, None)) is None:
            return None
        extra = [ray for ray in sent if not any(close(ray, other) for other in due)]
        missing = [ray for ray in due if not any(close(ray, other) for other in sent)]
        if len(extra) == len(missing) == 1:
            return _wrong_direction(hit, extra[0], missing[0])
    return None


def _fault(sent: list[Departure], due: list[Departure]) -> Law | None:
    yours, right = _departures(sent), _departures(due)
    if right and (law := _elsewhere(sent)):
        return law
    if len(yours) == len(right) == 1 and not yours[0].parallel(right[0]):
        return _wrong_direction(yours[0].hit, yours[0].ray, right[0].ray)
    for each in yours:
        if each.strikes_itself and each.cosine > 0:
            if each.height < 0:
                return Law("offset-inwards", OFFSET_INWARDS)
            if each.height == 0:
                return Law("no-offset", NO_OFFSET)
        if (
            each.strikes_itself
            and each.cosine < -0.2
            and each.hit.surface.material == Material.GLASS
        ):
            hint = tr(
                "A ray that goes through the surface of the glass strikes it again at once. On "
                "which side of the surface does it start?"
            )
            return Law("offset-outwards" if each.height else "no-offset", hint)
    return None
