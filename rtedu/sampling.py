"""Random directions round a normal."""

import math

from rtedu.rng import Rng
from rtedu.vector import Vec3, cross, dot, normalize


def orthonormal_basis(normal: Vec3) -> tuple[Vec3, Vec3]:
    """Two unit vectors at right angles to the unit vector `normal` and to each other."""
    # Any axis will do as a start, unless it lies along the normal, in either sense.
    axis = Vec3(0, 1, 0) if abs(normal.x) > 0.9 else Vec3(1, 0, 0)
    tangent = normalize(axis - dot(axis, normal) * normal)
    return tangent, cross(tangent, normal)


def direction_about(normal: Vec3, cos_theta: float, phi: float) -> Vec3:
    """The unit vector at an angle theta from `normal`, turned by `phi` round it."""
    tangent, bitangent = orthonormal_basis(normal)
    sin_theta = math.sqrt(1 - cos_theta * cos_theta)
    x, z = sin_theta * math.cos(phi), sin_theta * math.sin(phi)
    return x * tangent + cos_theta * normal + z * bitangent


def random_hemisphere(normal: Vec3, rng: Rng) -> Vec3:
    """A direction on the side of `normal`. The pdf per solid angle is 1 / (2 pi)."""
    return direction_about(normal, rng.random(), 2 * math.pi * rng.random())


def cosine_hemisphere(normal: Vec3, rng: Rng) -> Vec3:
    """A direction on the side of `normal`. The pdf per solid angle is cos(theta) / pi."""
    return direction_about(normal, math.sqrt(rng.random()), 2 * math.pi * rng.random())
