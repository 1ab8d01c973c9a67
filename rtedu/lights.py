"""Next-event estimation for a glowing sphere: sample it directly, and weigh the sample by MIS."""

import math

from rtedu.geometry import Sphere
from rtedu.rng import Rng
from rtedu.sampling import direction_about
from rtedu.vector import Vec3, dot, normalize


def one_minus_cosine(point: Vec3, sphere: Sphere) -> float:
    """1 - cos(half angle) of the cone that `sphere` fills, seen from `point`. 0 from inside it."""
    offset = sphere.center - point
    squared = dot(offset, offset)
    if squared <= sphere.radius**2:
        return 0.0
    sin_squared = sphere.radius**2 / squared
    return sin_squared / (1 + math.sqrt(1 - sin_squared))  # exact even for a tiny, far sphere


def cone_pdf(point: Vec3, sphere: Sphere) -> float:
    """The pdf per solid angle of `towards_sphere`, for a direction that meets the sphere."""
    depth = one_minus_cosine(point, sphere)
    return 1 / (2 * math.pi * depth) if depth > 0 else 0.0


def towards_sphere(point: Vec3, sphere: Sphere, rng: Rng) -> Vec3:
    """A uniformly random direction among those from `point` that meet `sphere`."""
    cos_theta = 1 - rng.random() * one_minus_cosine(point, sphere)
    return direction_about(normalize(sphere.center - point), cos_theta, 2 * math.pi * rng.random())


def mis_weight(pdf: float, other_pdf: float) -> float:
    """The share of a sample that counts, when another strategy could also have drawn it.

    This is the power heuristic. The two strategies' shares of any direction add up to 1.
    """
    return pdf * pdf / (pdf * pdf + other_pdf * other_pdf)
