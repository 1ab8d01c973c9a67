"""The learner's ball, and the hits that it gives."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from rtedu.checks import Args, Cases, Exercise, Rules, Text, Wrong, describe, same, slips
from rtedu.engine.language import later, tr
from rtedu.geometry import hit_sphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, normalize

from .inputs import BLACK, X, Z, point, unit
from .own_classes import Kit, PlainRay, Used
from .own_vector import components


@dataclass
class RightBall:
    center: Any
    radius: float
    material: Any
    slips: Collection[str] = ()

    def hit(self, ray: Any) -> Any:
        slips, to_center = self.slips, self.center - ray.origin
        along = to_center.dot(ray.direction)
        squared = self.radius if "radius-not-squared" in slips else self.radius**2
        chord = squared - to_center.dot(to_center) + along**2
        if chord < 0 or (along < 0 and "centre-behind" in slips):
            return None
        near, far = along - math.sqrt(chord), along + math.sqrt(chord)
        t = near if near > 0 or "near-root-only" in slips else far
        if t <= 0 and "hits-behind" not in slips:
            return None
        position = ray.origin + ray.direction * t
        normal = position - self.center
        normal = normal if "normal-not-unit" in slips else normal.normalize()
        if normal.dot(ray.direction) > 0 and "normal-outwards" not in slips:
            normal = normal * -1
        return SimpleNamespace(t=t, position=position, normal=normal, shape=self)


BALL_SLIPS = {
    "near-root-only": later(
        "A ray that starts inside the ball misses it. Its nearer root is behind it: what "
        "about the other?"
    ),
    "centre-behind": later(
        "A ray is dropped when the centre is behind it. From inside, it still hits."
    ),
    "hits-behind": later("A ball behind the ray's origin is hit, at a negative `t`."),
    "normal-outwards": later("From inside, the normal points away from the ray. It must face it."),
    "normal-not-unit": later("The normal is as long as the radius. It must have length 1."),
    "radius-not-squared": later("The radius stands where its square belongs."),
}


def _field(hit: Any, asked: str) -> Any:
    if hit is None:
        return None
    value = getattr(hit, asked.removeprefix("hit."))
    return value if asked == "hit.t" else components(value)


def meet(
    asked: str,
    center: Vec3,
    radius: float,
    origin: Vec3,
    direction: Vec3,
    slips: Collection[str] = (),
) -> Any:
    return _field(RightBall(center, radius, None, slips).hit(PlainRay(origin, direction)), asked)


def meeting(Ball: Any, kit: Kit) -> Callable[..., Any]:
    def met(asked: str, center: Vec3, radius: float, origin: Vec3, direction: Vec3) -> Any:
        ball = Ball(kit.vector(center), radius, object())
        ball.hit(kit.ray(origin, direction))  # which must leave the ball as it was
        return _field(ball.hit(kit.ray(origin, direction)), asked)

    return met


def from_outside(asked: Sequence[str], rng: np.random.Generator) -> list[Args]:
    """Rays that hit well within the rim, that pass well outside it, and that point away."""
    rays: list[Args] = [(-5 * Z, 2, BLACK, -Z)]
    for aside, sense in [(0.7, 1), (0.4, 1), (0.2, 1), (1.6, 1), (0.3, -1)] * 3:
        center, radius, towards = point(rng), rng.uniform(0.3, 2.5), unit(rng)
        beside = aside * radius * normalize(towards.cross(unit(rng)))
        origin = center + beside - rng.uniform(1.5, 6) * radius * towards
        rays.append((center, radius, origin, sense * towards))
    return [(Text(each), *ray) for ray in rays for each in asked]


def from_inside(rng: np.random.Generator) -> list[Args]:
    """Also rays that run close along the wall, and one that starts exactly on it."""
    rays = [(BLACK, 2, X, X), (BLACK, 2, X, -X), (BLACK, 2, 1.99 * X, Z)]
    for radius in rng.uniform(0.3, 2.5, 10):
        center = point(rng)
        rays.append((center, radius, center + rng.uniform(0, 0.9) * radius * unit(rng), unit(rng)))
    asked = "hit.t", "hit.position", "hit.normal"
    cases = [(Text(each), *ray) for ray in rays for each in asked]
    return [*cases, (Text("hit.t"), BLACK, 2, 2 * X, -X)]


class Memory(NamedTuple):
    t_at_first: float
    t_after_more_calls: float
    knows_its_ball: bool
    knows_its_material: bool


def remembering(Ball: Any, kit: Kit) -> Callable[..., Any]:
    def remembered() -> Memory:
        material = object()
        ball, other = Ball(kit.vector(-5 * Z), 1, material), Ball(kit.vector(-9 * Z), 1, object())
        hit = ball.hit(kit.ray(BLACK, -Z))
        t, shape = hit.t, getattr(hit, "shape", None)
        for each in ball, other:
            each.hit(kit.ray(Z, -Z))
        return Memory(t, hit.t, shape is ball, getattr(shape, "material", None) is material)

    return remembered


def remembers(memory: Memory) -> Wrong | None:
    before, after, knows_its_ball, knows_its_material = memory
    if not same(after, before, 1e-9):
        return Wrong(
            "hit-reused",
            tr(
                "A hit had t = {before}. After two more calls it has {after}.",
                before=describe(before),
                after=describe(after),
            ),
            tr("One record is filled in again and again. Make a new one for each hit."),
        )
    if not knows_its_ball:
        hint = tr("Inside a method, the ball is `self`.")
        return Wrong("shape-forgotten", tr("`hit.shape` is not the ball that was hit."), hint)
    if not knows_its_material:
        return Wrong("mismatch", tr("`hit.shape.material` is not what the ball was given."))
    return None


def _a_ball(kit: Kit) -> Args:
    return kit.vector(BLACK), 1.0, object()


BALL = Exercise(
    "Ball",
    "14",
    "center, radius, material",
    [
        Used(
            _a_ball,
            meeting,
            Cases(
                meet,
                {
                    later("hits and misses"): partial(from_outside, ["hit.t"]),
                    later("position and normal"): partial(
                        from_outside, ["hit.position", "hit.normal"]
                    ),
                    later("from inside"): from_inside,
                },
                slips(meet, BALL_SLIPS),
                redundant=("asked",),
            ),
        ),
        Used(_a_ball, remembering, Rules([()], {later("a hit remembers its ball"): remembers})),
    ],
    points=3,
    library=[hit_sphere, Scene.intersect],
    section="A shape answers a ray",
    solution=RightBall,
)
