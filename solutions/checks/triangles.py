"""Rays and triangles to try `hit_triangle` on, and the ways in which it goes wrong."""

import math
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from rtedu.checks import Args, Trial, Wrong, same, slips, table
from rtedu.engine.language import later, tr
from rtedu.geometry import Ray, barycentric
from rtedu.vector import Vec3, cross, dot, normalize

from .inputs import X, Y, Z, arrival, point, unit

INSIDE = [(0.3, 0.3), (0.05, 0.05), (0.9, 0.05), (0.05, 0.9), (0.48, 0.49), (0.6, 0.1)]
OUTSIDE = [
    (-0.03, 0.5),
    (0.5, -0.03),
    (0.53, 0.5),
    (0.9, 0.9),
    (1.5, 0.5),
    (-1, -1),
    (2, -0.4),
    (-0.4, 2),
]


def crossing(
    ray: Ray, a: Vec3, b: Vec3, c: Vec3, slips: Collection[str] = (), least: float = 1e-6
) -> float:
    normal = cross(b - a, c - a)
    approach = dot(ray.direction, normal)
    if approach == 0 and "parallel-ray" not in slips:
        return math.inf
    if ("one-sided" in slips and approach > 0) or ("back-only" in slips and approach < 0):
        return math.inf
    if "small-triangles-lost" in slips and dot(normal, normal) < least:
        return math.inf
    t = dot(a - ray.origin, normal) / approach
    weights = barycentric(ray.at(t), a, b, c)
    inside = min(weights) >= 0
    if "parallelogram" in slips:
        inside = 0 <= weights.y <= 1 and 0 <= weights.z <= 1
    if "edge-not-tested" in slips:
        inside = weights.y >= 0 and weights.z >= 0
    if "whole-plane" in slips:
        inside = True
    return t if inside and (t > 0 or "behind-origin" in slips) else math.inf


HINTS = {
    "parallel-ray": later("A ray that runs parallel to the plane makes it divide by zero."),
    "behind-origin": later(
        "A triangle behind the ray's origin counts as a hit, with a negative t."
    ),
    "one-sided": later("Only the front of a triangle is hit. A ray may come from either side."),
    "back-only": later("Only the back of a triangle is hit. A ray may come from either side."),
    "parallelogram": later(
        "It hits the whole parallelogram on the edges from a. What must hold for the third weight?"
    ),
    "edge-not-tested": later("Nothing stops a point beyond the edge from b to c."),
    "whole-plane": later("Every point of the triangle's plane counts as a hit."),
    "small-triangles-lost": later(
        "Small triangles vanish. Is a ray taken for parallel when some number is merely "
        "small? That number may shrink with the triangle's area."
    ),
}
# A threshold may lose both sizes of small triangle, or only the smaller.
MISTAKES = slips(crossing, HINTS) + [
    each for each in slips(partial(crossing, least=1e-16), HINTS) if "small" in each.name
]


def aimed(side: int, ahead: int, size: float, rng: np.random.Generator) -> list[Args]:
    """Rays whose lines pass through and just past slanted triangles."""
    cases = []
    for beta, gamma in INSIDE + OUTSIDE:
        direction, normal = arrival(rng, 0.3, 1)
        a, u = point(rng), size * rng.uniform(1, 1.5) * normalize(cross(normal, unit(rng)))
        v = side * rng.uniform(0.7, 1) * cross(normal, u) + rng.uniform(-1, 1) * u
        origin = a + beta * u + gamma * v - ahead * rng.uniform(0.2, 6) * direction
        cases.append((Ray(origin, direction), a, a + u, a + v))
    return cases


# For the small ones, direction · (b - a) × (c - a) is from 1e-5 to about 1e-4, and then from 5e-12
# to 6e-11. Much below that, rounding would fail right methods that subtract large products.
PARTS = {
    later("hits and misses"): partial(aimed, 1, 1, 1),
    later("from the other side"): partial(aimed, -1, 1, 1),
    later("behind the ray"): lambda rng: [
        *aimed(1, -1, 1, rng),
        *aimed(-1, -1, 1, rng),
        (Ray(Vec3(0.25, 0.25, 0), Z), 0 * X, X, Y),  # it starts on the triangle, so t is 0
    ],
    later("small triangles"): lambda rng: aimed(1, 1, 0.007, rng) + aimed(1, 1, 5e-6, rng),
    later("parallel rays"): [
        (Ray(0.25 * v - u + height * w, u), 0 * u, u, v)
        for u, v, w in [(X, Y, Z), (Y, Z, X), (Z, X, Y)]
        for height in (0.5, -2)
    ],
}


class Seams:
    """A ray through the edge that two triangles share must hit at least one of them.

    The numbers are sums of a few powers of two, so that no method is the loser by its rounding.
    """

    names = (later("no cracks"),)
    exact = True

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        start, end, left, right = Vec3(0, 0, 0), 2 * Y, -2 * X, 2 * X
        for height in 0.5, 1, 1.25:
            ray = Ray(Vec3(0, height, 4), -Z)
            for turn in range(3):  # the shared edge is in turn each of the three
                pair = [t[turn:] + t[:turn] for t in [(start, end, left), (end, start, right)]]
                found = [trial.value(ray, *corners) for corners in pair]
                if not any(same(t, 4.0, 1e-5) for t in found):
                    rows = {
                        "ray": ray,
                        tr("one"): pair[0],
                        tr("other"): pair[1],
                        tr("yours"): found,
                    }
                    evidence = tr("A ray along a shared edge hits neither triangle:") + table(rows)
                    nearby = Ray(ray.origin - 0.25 * X, -Z)
                    if same(trial.value(nearby, *pair[0]), 4.0, 1e-5):
                        hint = tr("A weight of exactly 0 is on the edge. Whose is that point?")
                        yield Wrong("cracks", evidence, hint)
                    else:
                        yield Wrong("mismatch", evidence)
                    return
        yield None
