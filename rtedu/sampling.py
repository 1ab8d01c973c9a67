"""Random directions, random points of a disc or a triangle, and random places in a table."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rtedu.engine.arrays import read_only
from rtedu.engine.language import tr
from rtedu.rng import Rng, put_back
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


def one_number(rng: Rng) -> float:
    """One random number. It draws two, so that later pairs of Sobol numbers stay together."""
    return (rng.random(), rng.random())[0]


def toss(chance: float, rng: Rng) -> bool:
    """True with this chance. Where the draw fell within its side is left for the next to use."""
    u = rng.random()
    put_back(u / chance if u < chance else (u - chance) / (1 - chance), rng)
    return u < chance


def quick_basis(n: Vec3) -> tuple[Vec3, Vec3]:
    """As `orthonormal_basis`, with no square root and no branch. It is due to Duff and others."""
    sign = math.copysign(1.0, n.z)
    a = -1 / (sign + n.z)
    b = n.x * n.y * a
    return Vec3(1 + sign * n.x * n.x * a, sign * b, -sign * n.x), Vec3(
        b, sign + n.y * n.y * a, -n.y
    )


def in_cone(axis: Vec3, one_minus_cosine: float, rng: Rng) -> Vec3:
    """A direction in a cone round `axis`. The pdf per solid angle is 1 / (2 pi (1 - cosine))."""
    drop, phi = rng.random() * one_minus_cosine, 2 * math.pi * rng.random()
    ring, (tangent, bitangent) = math.sqrt(drop * (2 - drop)), quick_basis(axis)
    return (1 - drop) * axis + ring * (math.cos(phi) * tangent + math.sin(phi) * bitangent)


def random_direction(rng: Rng) -> Vec3:
    """Any direction. The pdf per solid angle is 1 / (4 pi)."""
    return in_cone(Vec3(0, 0, 1), 2.0, rng)


def random_in_disc(rng: Rng) -> tuple[float, float]:
    """A point of the disc of radius 1. The pdf per area is 1 / pi."""
    radius, phi = math.sqrt(rng.random()), 2 * math.pi * rng.random()
    return radius * math.cos(phi), radius * math.sin(phi)


def in_triangle(a: Vec3, b: Vec3, c: Vec3, rng: Rng) -> Vec3:
    """A uniformly random point of a triangle."""
    reach = math.sqrt(rng.random())  # from a towards the opposite edge, where there is more area
    return a + reach * (b - a + rng.random() * (c - b))


class Distribution:
    """Picks a place in a table, with chances in proportion to its `weights`."""

    def __init__(self, weights: ArrayLike) -> None:
        sums = np.cumsum(weights, dtype=float)
        if not (len(sums) and 0 < sums[-1] < math.inf and np.min(weights) >= 0):
            raise ValueError(tr("the weights must be finite, none below 0, and some above 0"))
        self.sums = read_only(np.append(0, sums / sums[-1]))  # place k owns sums[k] to sums[k + 1]
        # The answers for evenly spaced numbers tell where to start looking for any other.
        evenly = np.arange(len(sums)) / len(sums) * (1 - 1e-15)
        self.guide = read_only(np.searchsorted(self.sums, evenly, side="right") - 1, np.int32)

    def pick(self, u: float) -> int:
        """The place that owns `u`, a number from [0, 1)."""
        place = int(self.guide[int(u * len(self.guide))])
        while self.sums[place + 1] <= u:
            place += 1
        return place

    def draw(self, rng: Rng) -> int:
        """A random place. Where the draw fell within that place is left for the next to use."""
        place = self.pick(u := rng.random())
        put_back((u - float(self.sums[place])) / self.chance(place), rng)
        return place

    def chance(self, place: int) -> float:
        return float(self.sums[place + 1] - self.sums[place])
