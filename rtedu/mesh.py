"""A shape made of triangles."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rtedu.engine import validation
from rtedu.files.triangles import Triangles, triangles_from
from rtedu.geometry import barycentric, hit_triangle
from rtedu.rays import Ray
from rtedu.shape import Shape
from rtedu.transform import Transform, placement
from rtedu.vector import Vec3, cross, dot, length, normalize


@dataclass(frozen=True)
class Mesh(Shape):
    """Triangles, scaled, turned and moved. The outside is where their corners run anticlockwise.

    The triangles stay where they are, and each ray is moved the opposite way. So a hundred copies
    of a mesh need no more memory than one.
    """

    file: Any = field(compare=False)  # an OBJ, PLY, STL, GLB or glTF file, or Triangles
    scale: Vec3 | float = 1.0
    rotate: Vec3 = Vec3(0, 0, 0)  # degrees about x, then y, then z
    translate: Vec3 = Vec3(0, 0, 0)
    smooth: bool = False  # whether to blend the corners' normals across each triangle
    triangles: Triangles = field(init=False, repr=False)
    _hit_triangle = staticmethod(hit_triangle)  # for the trees, which cannot import it

    def __post_init__(self) -> None:
        scale, smooth = validation.scale(self.scale), validation.flag("smooth", self.smooth)
        triangles = triangles_from(self.file)
        validation.set_fields(self, scale=scale, smooth=smooth, file=triangles, triangles=triangles)
        super().__post_init__()

    @cached_property
    def transform(self) -> Transform:
        return Transform(placement(self.scale, self.rotate, self.translate))

    @cached_property
    def bvh(self) -> Any:
        return self.triangles.bvh(hit_triangle)

    @cached_property
    def normals(self) -> np.ndarray:
        """The normal at each corner of each triangle. A flat mesh needs none."""
        return self.triangles.smooth_normals if self.smooth else np.zeros((0, 3, 3), np.float32)

    def nearest(self, ray: Ray, limit: float, any_hit: bool) -> tuple[float, int, int]:
        # The direction is left at its new length, so that t means the same in both spaces.
        direction = self.transform.backward.times(ray.direction)
        local = Ray(self.transform.to_object(ray.origin), direction)
        t, triangle, _, tests = self.bvh.search(local, limit, any_hit)
        return t, triangle, tests

    def intersect(self, ray: Ray) -> float:
        return self.nearest(ray, np.inf, False)[0]

    def outward(self, point: Vec3, part: int) -> Vec3:
        a, b, c = corners(self.triangles.corners, part)
        return normalize(self.transform.for_normals.times(cross(b - a, c - a)))

    def weights(self, point: Vec3, part: int) -> Vec3:
        """The barycentric coordinates of a point of triangle number `part`."""
        a, b, c = corners(self.triangles.corners, part)
        return barycentric(self.transform.to_object(point), a, b, c)

    def coordinates(self, point: Vec3, part: int) -> tuple[float, float]:
        weights, uvs = self.weights(point, part), self.triangles.uvs
        if len(uvs) == 0:
            return weights.y, weights.z
        u = Vec3(uvs[part, 0, 0], uvs[part, 1, 0], uvs[part, 2, 0])
        v = Vec3(uvs[part, 0, 1], uvs[part, 1, 1], uvs[part, 2, 1])
        return dot(weights, u), dot(weights, v)

    def shading_normal(self, ray: Ray, point: Vec3, part: int, normal: Vec3) -> Vec3:
        if not self.smooth:
            return normal
        weights, (a, b, c) = self.weights(point, part), corners(self.normals, part)
        blend = self.transform.for_normals.times(weights.x * a + weights.y * b + weights.z * c)
        if dot(blend, normal) < 0:
            blend = -blend
        # Near the outline a blended normal may face away from the ray. The true one never does.
        return blend / length(blend) if dot(blend, ray.direction) < 0 else normal

    def _corner_colors(self) -> np.ndarray | None:
        return self.triangles.colors

    def _vertex_color(self, point: Vec3, part: int) -> tuple[Vec3, float]:
        if (colors := self.triangles.colors) is None:
            return Vec3(1, 1, 1), 1.0
        return blended(colors, part, self.weights(point, part))

    def _vertex_tangent(self, point: Vec3, part: int) -> tuple[Vec3, float]:
        if (tangents := self.triangles.tangents) is None:
            return Vec3(0, 0, 0), 0.0
        tangent, side = blended(tangents, part, self.weights(point, part))
        return self.transform.forward.times(tangent), math.copysign(1.0, side)

    def world_vertices(self) -> np.ndarray:
        """The vertices, where they are in the scene."""
        return self.triangles.vertices @ self.transform.forward.array().T + np.array(self.translate)

    @cached_property
    def _bounds(self) -> tuple[Vec3, Vec3]:
        points = self.world_vertices().T
        return Vec3(*map(np.min, points)), Vec3(*map(np.max, points))

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self._bounds

    @cached_property
    def center(self) -> Vec3:
        return 0.5 * (self._bounds[0] + self._bounds[1])

    def fitted(self, size: float = 1, on: Any = (0, 0, 0)) -> "Mesh":
        """A copy whose longest side is `size`, and which stands on the point `on`."""
        low, high = self.bounds()
        factor = validation.positive("size", size) / max(high - low)
        foot = Vec3(self.center.x, low.y, self.center.z)
        translate = validation.vector("on", on) - factor * (foot - self.translate)
        return replace(self, scale=self.scale * factor, translate=translate)


def corners(table: np.ndarray, part: int) -> tuple[Vec3, Vec3, Vec3]:
    """The three vectors that a table holds for triangle number `part`."""
    return (
        Vec3(table[part, 0, 0], table[part, 0, 1], table[part, 0, 2]),
        Vec3(table[part, 1, 0], table[part, 1, 1], table[part, 1, 2]),
        Vec3(table[part, 2, 0], table[part, 2, 1], table[part, 2, 2]),
    )


def blended(table: np.ndarray, part: int, weights: Vec3) -> tuple[Vec3, float]:
    """A blend of the four numbers that a table holds for each corner: three, and the last."""
    a, b, c = corners(table, part)
    lasts = Vec3(table[part, 0, 3], table[part, 1, 3], table[part, 2, 3])
    return weights.x * a + weights.y * b + weights.z * c, dot(weights, lasts)
