"""Next-event estimation for a lamp whose glow varies, or which is a part of a model."""

from typing import Any

import numpy as np

from rtedu.engine import returns
from rtedu.engine.glow import glow_table
from rtedu.geometry import Sphere
from rtedu.mesh import Mesh, corners
from rtedu.rays import Hit
from rtedu.rng import Rng
from rtedu.sampling import Distribution, in_triangle, random_direction
from rtedu.transform import Transform
from rtedu.vector import Vec3, dot, length


class MappedLamp:
    """Draws a point of `shape` in the shape's own space, and moves it by `matrix`."""

    def __init__(self, shape: Any, matrix: np.ndarray, double_sided: bool = False) -> None:
        self.shape, self.surface = shape, returns.checked_shape(shape)
        self.transform, self.double_sided = Transform(matrix), double_sided
        self.volume = abs(float(np.linalg.det(matrix[:3, :3])))  # the factor on volumes
        # A mesh's triangles are drawn by their light. `densities` are per area, for each part.
        self.by_light, self.densities, area = glow_table(shape, Distribution)
        self.area = area * self.volume ** (2 / 3)  # a guess, for choosing among the lamps

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.transform.box(*self.shape.bounds())

    def sample(self, rng: Rng) -> tuple[Vec3, int]:
        shape = self.shape
        if isinstance(shape, Mesh):
            part = self.by_light.draw(rng)
            a, b, c = corners(shape.triangles.corners, part)
            return shape.transform.to_world(in_triangle(a, b, c, rng)), part
        if isinstance(shape, Sphere):
            return shape.center + shape.radius * random_direction(rng), 0
        return self.surface.sample(rng)[0], 0

    def density(self, local: Vec3, part: int, outgoing: Vec3, distance: float) -> float:
        """The pdf per solid angle of a point of the shape, as seen along -`outgoing`."""
        # This normal's length is the factor by which the matrix stretches areas there.
        normal = self.volume * self.transform.for_normals.times(self.surface.outward(local, part))
        seen = abs(dot(normal, outgoing)) if self.double_sided else dot(normal, outgoing)
        return float(self.densities[part]) * distance * distance / seen if seen > 0 else 0.0

    def shine(self, point: Vec3, rng: Rng) -> tuple[Vec3, float, float, Vec3]:
        (local, part), shape = self.sample(rng), self.shape
        offset = self.transform.to_world(local) - point
        distance = length(offset)
        direction = offset * (1 / max(distance, 1e-300))
        light = shape._maps.emission_at(shape, local, part)
        if shape._has_holes:
            light *= min(shape._maps.opacity_at(shape, local, part), 1.0)
        return direction, distance, self.density(local, part, -direction, distance), light

    def aim(self, point: Vec3, rng: Rng) -> tuple[Vec3, float, float]:
        direction, distance, pdf, _ = self.shine(point, rng)
        return direction, distance, pdf

    def pdf(self, point: Vec3, hit: Hit) -> float:
        part = hit.part if isinstance(self.shape, Mesh) else 0
        local = self.transform.to_object(hit.position)
        return self.density(local, part, (point - hit.position) / hit.t, hit.t)
