"""What smooth surfaces do to a ray. Every `normal` here is a unit vector that faces the ray."""

import math

from rtedu.vector import Vec3, dot


def reflect(direction: Vec3, normal: Vec3) -> Vec3:
    """Bounce `direction` off a mirror whose unit normal is `normal`."""
    return direction - 2 * dot(direction, normal) * normal


def refract(direction: Vec3, normal: Vec3, eta: float) -> Vec3 | None:
    """Bend `direction` through a surface, or return None under total internal reflection.

    `eta` is the index of refraction on the ray's side over that on the far side.
    """
    cos_in = -dot(direction, normal)
    cos_out_squared = 1 - eta * eta * (1 - cos_in * cos_in)
    if cos_out_squared < 0:
        return None
    return eta * direction + (eta * cos_in - math.sqrt(cos_out_squared)) * normal


def fresnel(cos_in: float, cos_out: float, eta: float) -> float:
    """The fraction of unpolarised light that glass reflects, given the cosine on either side."""
    perpendicular = (eta * cos_in - cos_out) / (eta * cos_in + cos_out)
    parallel = (cos_in - eta * cos_out) / (cos_in + eta * cos_out)
    return (perpendicular * perpendicular + parallel * parallel) / 2
