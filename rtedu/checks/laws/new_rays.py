"""The laws of a new ray. Each speaks only of rays that were seen, and matched with certainty."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import acos, degrees
from typing import Any

from rtedu.checks.exercise import Law, Wrong
from rtedu.checks.laws.rays import (
    NEAR,
    NO_OFFSET,
    OFFSET_INWARDS,
    Departure,
    Trail,
    is_same,
    sent,
    trail_of,
)
from rtedu.checks.values import Args
from rtedu.engine.language import later, tr, translated
from rtedu.geometry import Hit, Material, Ray
from rtedu.optics import reflect
from rtedu.scene import LIGHT
from rtedu.vector import Vec3, dot, length, normalize

LONGEST = 150  # rays of one call that are compared
TO_THE_LIGHT, REFLECTED = later("a ray towards the light"), later("a reflected ray")
THROUGH, OTHER = later("a refracted ray"), ""
SURFACES = {
    Material.DIFFUSE: later("a diffuse surface"),
    Material.MIRROR: later("a mirror"),
    Material.GLASS: later("glass"),
}


def _elsewhere(rays: list[Departure], given: Args) -> Law | None:
    """Rays are sent, but none from the hit. One sent to it, as from a light, is no mistake."""
    if not rays or min(each.gap for each in rays) < NEAR:
        return None
    if len(rays) > 2 and all(is_same(each.ray, rays[0].ray) for each in rays):
        return Law("ray-repeated", tr("One ray is sent again and again, and none leaves the hit."))
    new = [each for each in rays if not any(is_same(each.ray, arg) for arg in given)]
    return wrong_start(new[0].gap) if new and not any(each.aims_at_hit for each in new) else None


def wrong_start(gap: float) -> Law:
    hint = tr("A new ray starts {gap:.3g} away from the hit. Where should it start?", gap=gap)
    return Law("wrong-start", hint)


def _departures(rays: list[Departure]) -> list[Departure]:
    near = [each for each in rays if each.gap < NEAR]
    # After a ray that strikes the same spot, the others leave from that second hit.
    return near[: next((n for n, each in enumerate(near, 1) if each.strikes_itself), len(near))]


def same_rays(
    answer: Callable[..., Any],
    model: Callable[..., Any],
    inputs: Sequence[Args],
    makes_rays: Callable[[], bool],
) -> bool:
    """Whether the answer sends new rays if the model does, and each first one alike.

    An answer that asks the scene nothing may find its own hits. `makes_rays` then decides.
    """
    needed = seen = watchable = False
    for args in inputs:
        trail = trail_of(answer, args)
        yours, its = sent(trail, args), sent(trail_of(model, args), args)
        if _elsewhere(yours, args) and not _elsewhere(its, args):
            return False
        needed, watchable = needed or bool(_departures(its)), watchable or bool(trail)
        seen |= any(not any(is_same(each.ray, arg) for arg in args) for each in yours)
        for one, other in zip(_departures(yours)[:1], _departures(its), strict=False):
            sides = [(each.height > 0) - (each.height < 0) for each in (one, other)]
            if not one.parallel(other) or (
                sides[0] != sides[1] and max(one.cosine, one.height) > 0
            ):
                return False
    with suppress(Wrong):
        return seen or not needed or (not watchable and makes_rays())
    return False


def broken(
    answer: Callable[..., Any], reference: Callable[..., Any], solution: Any, inputs: Sequence[Args]
) -> Law | None:
    """What is wrong with the new rays, if it is so for most of these failing inputs.

    `solution` is watched if `reference` finds its hits without `scene.intersect`.
    """

    def fault(args: Args) -> Law | None:
        yours, right = trail_of(answer, args), trail_of(reference, args)
        mine, due = sent(yours, args), sent(right, args)
        if _departures(due) and (law := _elsewhere(mine, args)):
            return law
        one, other = _departures(mine), _departures(due)
        if len(one) == len(other) == 1 and not one[0].parallel(other[0]):
            arrival = next((arg for arg in args if isinstance(arg, Ray)), None)
            return _mistaken(arrival, one[0].hit, one[0].ray, other[0].ray)
        return _strikes_itself(one) or _astray(yours, right or trail_of(solution, args))

    laws = [law for law in map(fault, inputs) if law]
    return next((a for a in laws if sum(a.name == b.name for b in laws) > len(inputs) / 2), None)


def _role(arrival: Ray | None, hit: Hit, ray: Ray) -> str:
    """What a ray is for, as far as its direction tells."""
    if arrival is None:
        return OTHER
    ways = {TO_THE_LIGHT: LIGHT, REFLECTED: reflect(normalize(arrival.direction), hit.normal)}
    return next((role for role in ways if _close(ray.direction, ways[role], 1e-4)), OTHER)


def _close(one: Vec3, other: Vec3, within: float = NEAR) -> bool:
    return length(normalize(one) - normalize(other)) < within


def _mistaken(arrival: Ray | None, hit: Hit, yours: Ray, right: Ray) -> Law:
    """`yours` stands in for `right`. It is a wrong version of that only if it has no other use."""
    role, due = _role(arrival, hit, yours), _role(arrival, hit, right)
    if due == OTHER and dot(right.direction, hit.normal) < 0 and arrival:
        due = THROUGH
    if role != OTHER:
        hint = tr(
            "From {surface} it sends {yours}, where {right} is needed. Which branch does such a "
            "hit take?",
            surface=translated(SURFACES.get(hit.surface.material, later("a surface"))),
            yours=translated(role),
            right=translated(later("another ray") if due == OTHER else due),
        )
        return Law("wrong-ray", hint)
    cosine = dot(normalize(yours.direction), normalize(right.direction))
    hint = tr(
        "Where {right} is needed, yours goes the wrong way: at one hit, by {angle:.3g}°.",
        right=translated(later("a new ray") if due == OTHER else due),
        angle=degrees(acos(min(max(cosine, -1), 1))),
    )
    if hit.inside:
        hint += "\n" + tr("That hit is on the inside of a surface, where `hit.inside` is True.")
    return Law("wrong-direction", hint)


def _branches(trail: Trail) -> list[tuple[Ray, Hit, list[Ray]]]:
    """Each of the first hits, with the ray that finds it and those that leave it.

    A ray that is asked about again finds the same hit, so all that leave it are listed together.
    """
    found: list[tuple[Ray, Hit, list[Ray]]] = []
    for ray, hit in trail[:LONGEST]:
        if not isinstance(ray, Ray):
            continue
        if again := next((each for each in found if is_same(each[0], ray)), None):
            found.append(again)
            continue
        near = (each for each in found[::-1] if length(ray.origin - each[1].position) < NEAR)
        if (source := next(near, None)) and not any(is_same(ray, r) for r in source[2]):
            source[2].append(ray)
        found += [(ray, hit, [])] if hit else []
    return found


def _astray(yours: Trail, right: Trail) -> Law | None:
    """At the first hit where the two part, one ray of the answer's goes another way."""

    def lacking(rays: list[Ray], others: list[Ray]) -> list[Ray]:
        return [a for a in rays if not any(_close(a.direction, b.direction) for b in others)]

    if any(isinstance(ray, Ray) and not length(ray.direction) > 0 for ray, _ in yours):
        return None
    theirs = _branches(right)
    for arrival, hit, leaving in _branches(yours):
        twins = (
            rays
            for ray, its, rays in theirs
            if length(its.position - hit.position) < NEAR / 5
            and its.inside == hit.inside
            and _close(ray.direction, arrival.direction)
        )
        if (due := next(twins, None)) is None:
            return None
        extra, missing = lacking(leaving, due), lacking(due, leaving)
        if len(extra) == len(missing) == 1:
            return _mistaken(arrival, hit, extra[0], missing[0])
    return None


def _strikes_itself(yours: list[Departure]) -> Law | None:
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
