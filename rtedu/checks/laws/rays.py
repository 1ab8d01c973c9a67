"""Watch the rays that an answer sends into a scene, and tell which hit each one leaves."""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from rtedu.checks.values import Args, attempt
from rtedu.engine.language import later
from rtedu.geometry import Hit, Ray
from rtedu.scene import Scene
from rtedu.vector import dot, length, normalize

NEAR = 0.05  # a ray that starts this close to a hit leaves from it
ASKED_AGAIN = 3  # times that a ray gets the same answer, before it escapes
NO_OFFSET = later(
    "New rays start on the surface itself. Rounding leaves some hit points just under "
    "it, and those rays strike it from below."
)
OFFSET_INWARDS = later(
    "New rays start under the surface. Which way is the start moved from the hit, and which way "
    "does the normal point?"
)

Trail = list[tuple[Ray, Hit | None]]


def is_same(one: Any, other: Any) -> bool:
    """Whether both are rays, and equal. A learner's ray may hold arrays, which `==` cannot take."""
    if not (isinstance(one, Ray) and isinstance(other, Ray)):
        return False
    return (*one.origin, *one.direction) == (*other.origin, *other.direction)


def watched(scene: Scene, trail: Trail, opens: int | None = None) -> Scene:
    """A scene that notes each ray in `trail`.

    After `opens` rays, all others escape. A ray that is asked about again is then no new ray.
    """
    repeats = 0

    def intersect(ray: Ray, *more: Any, **options: Any) -> Hit | None:
        nonlocal repeats
        repeats *= bool(trail)
        for earlier, found in trail[-3:] if opens is not None else ():
            if is_same(ray, earlier):
                repeats += 1
                return found if repeats <= ASKED_AGAIN * len(trail) else None
        escapes = opens is not None and len(trail) >= opens
        trail.append((ray, hit := None if escapes else scene.intersect(ray, *more, **options)))
        return hit

    def blocked(ray: Ray, distance: float = math.inf) -> bool:
        hit = intersect(ray)
        return hit is not None and hit.t < distance

    twin = copy.copy(scene)
    object.__setattr__(twin, "intersect", intersect)
    object.__setattr__(twin, "blocked", blocked)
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


def trail_of(function: Callable[..., Any], args: Args) -> Trail:
    trail: Trail = []
    attempt(function, tuple(watched(a, trail) if isinstance(a, Scene) else a for a in args))
    return trail


def sent(trail: Trail, args: Args) -> list[Departure]:
    """The new rays of a call, if its first hit is an argument or is seen to be the given ray's."""
    first, rest = next((arg for arg in args if isinstance(arg, Hit)), None), trail
    if first is None and trail and any(is_same(arg, trail[0][0]) for arg in args):
        first, rest = trail[0][1], trail[1:]
    return [Departure(first, *step) for step in rest if first and isinstance(step[0], Ray)]
