"""Fog: light crosses a length d of it with the chance exp(-density * d), which is Beer's law."""

import math
from collections.abc import Sequence

from rtedu.engine import returns
from rtedu.geometry import Sphere
from rtedu.materials import Material
from rtedu.rays import Hit, Ray
from rtedu.rng import Rng
from rtedu.sampling import one_number
from rtedu.shape import Shape
from rtedu.vector import Vec3, dot

STEP = 1e-7  # past a boundary, so that it is not found twice


def free_path(density: float, rng: Rng) -> float:
    """A random distance that light travels before it is scattered."""
    return -math.log(1 - one_number(rng)) / density


def next_span(shape: Shape, ray: Ray, start: float) -> tuple[float, float]:
    """The first stretch of `ray` after `start` that is inside a closed shape, or (inf, inf)."""
    if isinstance(shape, Sphere):  # one square root gives both ends
        offset = shape.center - ray.origin
        middle = dot(offset, ray.direction)
        squared = shape.radius**2 - dot(offset, offset) + middle * middle
        if squared <= 0 or middle + math.sqrt(squared) <= start:
            return math.inf, math.inf
        return max(middle - math.sqrt(squared), start), middle + math.sqrt(squared)
    while True:
        onwards = Ray(ray.at(start), ray.direction)
        distance, part, _ = shape.nearest(onwards, math.inf, False)
        if not distance < math.inf:
            return math.inf, math.inf
        end = start + distance
        if dot(shape.outward(ray.at(end), part), ray.direction) > 0:  # on the way out
            return start, end
        start = end + STEP * (1 + end)


class Fog:
    """All the foggy shapes of a scene. Where they overlap, their densities add up."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        foggy = [i for i, shape in enumerate(shapes) if shape.material is Material.FOG]
        self.indices = tuple(foggy)
        self.shapes = tuple(shapes[i] for i in foggy)
        self.boundaries = tuple(map(returns.checked_shape, self.shapes))

    def transmittance(self, ray: Ray, distance: float) -> float:
        """The fraction of light that gets through the first `distance` of `ray`."""
        depth = 0.0
        for k, shape in enumerate(self.shapes):
            enter, leave = next_span(self.boundaries[k], ray, 0.0)
            while enter < distance:
                depth += shape.density * (min(leave, distance) - enter)
                enter, leave = next_span(self.boundaries[k], ray, leave + STEP * (1 + leave))
        return math.exp(-depth) if depth > 0 else 1.0

    def collide(self, ray: Ray, hit: Hit | None, rng: Rng) -> Hit | None:
        """A random point where the fog scatters `ray`, or `hit` if the ray gets through to it."""
        nearest, found = math.inf if hit is None else hit.t, -1
        for k, shape in enumerate(self.shapes):
            enter, leave = next_span(self.boundaries[k], ray, 0.0)
            while enter < nearest and shape.density > 0:
                t = enter + free_path(shape.density, rng)
                if t < min(leave, nearest):
                    nearest, found = t, k
                    break
                enter, leave = next_span(self.boundaries[k], ray, leave + STEP * (1 + leave))
        if found < 0:
            return hit
        no_normal, shape = Vec3(0, 0, 0), self.shapes[found]
        return Hit(nearest, ray.at(nearest), no_normal, True, shape, self.indices[found])
