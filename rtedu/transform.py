"""Scaling, turning and moving."""

from dataclasses import dataclass

import numpy as np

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


def rotation(degrees: Vec3) -> np.ndarray:
    """The matrix that turns about x, then y, then z, each by the right-hand rule."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return about_z @ about_y @ about_x


class Transform:
    """Takes a shape from its own space to the scene's: scale, then rotate, then translate."""

    def __init__(self, scale: Vec3 | float, rotate: Vec3, translate: Vec3) -> None:
        linear = rotation(rotate) * np.asarray(scale)
        inverse = np.linalg.inv(linear)
        self.forward = Matrix(*(Vec3(*row) for row in linear))
        self.backward = Matrix(*(Vec3(*row) for row in inverse))
        # Squashing a shape tips its normals the other way, so they have a matrix of their own.
        self.for_normals = Matrix(*(Vec3(*row) for row in inverse.T))
        self.translate = translate

    def to_world(self, point: Vec3) -> Vec3:
        return self.forward.times(point) + self.translate

    def to_object(self, point: Vec3) -> Vec3:
        return self.backward.times(point - self.translate)
