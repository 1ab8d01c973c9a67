"""Scaling, turning and moving, as 4×4 matrices that act on columns (x, y, z, 1)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rtedu.vector import Vec3, dot


@dataclass(frozen=True, slots=True)
class Matrix:
    """A linear map, by its rows."""

    x: Vec3
    y: Vec3
    z: Vec3

    def times(self, v: Vec3) -> Vec3:
        return Vec3(dot(self.x, v), dot(self.y, v), dot(self.z, v))

    def array(self) -> np.ndarray:
        return np.array([self.x, self.y, self.z])


def translation(offset: ArrayLike) -> np.ndarray:
    """The matrix that moves a point (x, y, z, 1). It leaves a direction (x, y, z, 0) alone."""
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(factors: ArrayLike) -> np.ndarray:
    """The matrix that stretches by one factor, or by one along each axis."""
    return np.diag([*np.ones(3) * np.asarray(factors), 1])


def rotation(degrees: ArrayLike) -> np.ndarray:
    """The matrix that turns about x, then y, then z, each by the right-hand rule."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    matrix = np.eye(4)
    matrix[:3, :3] = about_z @ about_y @ about_x
    return matrix


def placement(scale: ArrayLike, rotate: ArrayLike, translate: ArrayLike) -> np.ndarray:
    """Scale, then rotate, then translate. The matrix on the right acts first."""
    return translation(translate) @ rotation(rotate) @ scaling(scale)


class Transform:
    """A 4×4 matrix and its inverse, between a shape's own space and the scene's."""

    def __init__(self, matrix: np.ndarray) -> None:
        linear = matrix[:3, :3]
        inverse = np.linalg.inv(linear)
        self.forward = Matrix(*(Vec3(*row) for row in linear))
        self.backward = Matrix(*(Vec3(*row) for row in inverse))
        # Squashing a shape tips its normals the other way, so they take the inverse transpose.
        self.for_normals = Matrix(*(Vec3(*row) for row in inverse.T))
        self.translate = Vec3(*matrix[:3, 3])

    def to_world(self, point: Vec3) -> Vec3:
        return self.forward.times(point) + self.translate

    def to_object(self, point: Vec3) -> Vec3:
        return self.backward.times(point - self.translate)

    def box(self, low: Vec3, high: Vec3) -> tuple[Vec3, Vec3]:
        """A box in the scene that holds this box of the shape's own space."""
        middle, half, rows = self.to_world((low + high) / 2), (high - low) / 2, self.forward
        reach = Vec3(dot(abs(rows.x), half), dot(abs(rows.y), half), dot(abs(rows.z), half))
        return middle - reach, middle + reach

    def array(self) -> np.ndarray:
        matrix = translation(self.translate)
        matrix[:3, :3] = self.forward.array()
        return matrix
