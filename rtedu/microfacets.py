"""GGX: how the tiny mirrors of a rough surface are tilted. `alpha` is their typical slope."""

import math

from rtedu.rng import Rng
from rtedu.sampling import quick_basis
from rtedu.vector import Vec3, dot, normalize


def ggx(cosine: float, alpha: float) -> float:
    """D: the area of facets tilted by this cosine, per solid angle and per area of surface."""
    if cosine <= 0:
        return 0.0
    spread = 1 + (alpha * alpha - 1) * cosine * cosine
    return alpha * alpha / (math.pi * spread * spread)


def masking(cosine: float, alpha: float) -> float:
    """Smith's G1: the fraction of facets that others do not hide, seen at this cosine."""
    return 2 * cosine / (cosine + math.sqrt(alpha * alpha + (1 - alpha * alpha) * cosine * cosine))


def visible_normal(normal: Vec3, outgoing: Vec3, alpha: float, rng: Rng) -> Vec3:
    """The normal of a random facet among those seen from `outgoing`."""
    # Stretched until alpha is 1, the facets are those of half a ball.
    tangent, bitangent = quick_basis(normal)
    x, y, z = dot(outgoing, tangent), dot(outgoing, bitangent), dot(outgoing, normal)
    view = normalize(Vec3(alpha * x, alpha * y, z))
    # A mirror ball reflects evenly in all directions, and its top half into a cap of them.
    height = 1 - rng.random() * (1 + view.z)
    ring, phi = math.sqrt(max(1 - height * height, 0.0)), 2 * math.pi * rng.random()
    half = view + Vec3(ring * math.cos(phi), ring * math.sin(phi), height)
    return normalize(alpha * half.x * tangent + alpha * half.y * bitangent + half.z * normal)
