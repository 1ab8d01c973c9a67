"""Three numbers that stand for a point, a direction or a colour."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np


def _per_component(operation: Callable[[Any, Any], Any]) -> Callable[[Vec3, Any], Vec3]:
    """Make the method that applies `operation` to x, to y and to z."""

    def method(a: Vec3, b: Any) -> Any:
        if isinstance(b, Vec3):
            return Vec3(operation(a.x, b.x), operation(a.y, b.y), operation(a.z, b.z))
        if isinstance(b, (float, int, Real)):
            return Vec3(operation(a.x, b), operation(a.y, b), operation(a.z, b))
        if isinstance(b, (tuple, list, np.ndarray)) and np.shape(b) == (3,):
            return method(a, Vec3(*b))
        if isinstance(b, np.ndarray):  # a whole picture, say
            return operation(np.asarray(a), b)
        return NotImplemented

    return method


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Vec3:
    """An immutable vector. Arithmetic works per component, and a number stands for all three."""

    x: float
    y: float
    z: float

    def __init__(self, x: float, y: float, z: float) -> None:
        object.__setattr__(self, "x", float(x))
        object.__setattr__(self, "y", float(y))
        object.__setattr__(self, "z", float(z))

    __add__ = __radd__ = _per_component(operator.add)
    __mul__ = __rmul__ = _per_component(operator.mul)
    __sub__ = _per_component(operator.sub)
    __rsub__ = _per_component(lambda a, b: b - a)
    __truediv__ = _per_component(operator.truediv)
    __rtruediv__ = _per_component(lambda a, b: b / a)
    __pow__ = _per_component(math.pow)

    def __neg__(self) -> Vec3:
        return Vec3(-self.x, -self.y, -self.z)

    def __abs__(self) -> Vec3:
        return Vec3(abs(self.x), abs(self.y), abs(self.z))

    def dot(self, other: Vec3) -> float:
        return dot(self, other)

    def cross(self, other: Vec3) -> Vec3:
        return cross(self, other)

    def length(self) -> float:
        return length(self)

    def normalize(self) -> Vec3:
        return normalize(self)

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y, self.z))

    def __getitem__(self, index: int) -> float:
        return (self.x, self.y, self.z)[index]

    def __len__(self) -> int:
        return 3

    # With this, np.cos(angle) * vector is a Vec3 and not an array.
    __array_priority__ = 100

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array((self.x, self.y, self.z), dtype=dtype)

    def __repr__(self) -> str:
        return f"Vec3({self.x + 0:.6g}, {self.y + 0:.6g}, {self.z + 0:.6g})"  # -0.0 + 0 is 0.0


def dot(a: Vec3, b: Vec3) -> float:
    """The dot product: for unit vectors, the cosine of the angle between them."""
    return a.x * b.x + a.y * b.y + a.z * b.z


def cross(a: Vec3, b: Vec3) -> Vec3:
    """The vector at right angles to `a` and `b`, by the right-hand rule."""
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


def length(v: Vec3) -> float:
    """How long `v` is."""
    return math.sqrt(dot(v, v))


def normalize(v: Vec3) -> Vec3:
    """The unit vector along `v`. The zero vector has no direction, and gives NaN."""
    size = length(v)
    return v * (1 / size if size > 0 else math.nan)
