"""Let rays through the holes of a shape that has an alpha map."""

import math
from dataclasses import replace
from typing import Any

from rtedu.engine import returns
from rtedu.vector import Vec3, dot

STEP = 1e-7  # past a hole, so that it is not found twice


def searchable(shape: Any) -> Any:
    """`shape`, as a search for the nearest hit is to see it."""
    return Cutout(shape) if shape._has_holes else returns.checked_shape(shape)


class Cutout:
    def __init__(self, shape: Any) -> None:
        self.shape, self.surface = shape, returns.checked_shape(shape)

    def nearest(self, ray: Any, limit: float, any_hit: bool) -> tuple[float, int, int]:
        shape, start, total = self.shape, 0.0, 0
        while True:
            onwards = replace(ray, origin=ray.at(start))
            t, part, tests = self.surface.nearest(onwards, limit - start, False)
            t, total = start + t, total + tests
            if part < 0 or not t < limit:
                return math.inf, -1, total
            point = ray.at(t)
            if shape._maps.opacity_at(shape, point, part) > _chance(point, ray.direction):
                return t, part, total
            start = t + STEP * (1 + t)


def _chance(point: Vec3, direction: Vec3) -> float:
    """A number from [0, 1) that looks random. A search has no `rng`, so it comes from the ray."""
    x = dot(point, Vec3(127.1, 311.7, 74.7)) + dot(direction, Vec3(269.5, 183.3, 246.1))
    x -= math.floor(x)
    x *= 9973 * (x + 33.33)
    return x - math.floor(x)
