"""Rays, spheres, and where they meet."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from rtedu.engine import validation
from rtedu.vector import Vec3, dot

# How far off a surface a new ray starts, so that rounding cannot put it underneath.
OFFSET = 0.001


@dataclass(frozen=True, slots=True)
class Ray:
    """The half-line origin + t * direction, for t > 0. The direction is a unit vector."""

    origin: Vec3
    direction: Vec3

    def __post_init__(self) -> None:
        if not (isinstance(self.origin, Vec3) and isinstance(self.direction, Vec3)):
            validation.settle(self, origin=Vec3(*self.origin), direction=Vec3(*self.direction))

    def at(self, t: float) -> Vec3:
        """The point at distance `t` along the ray."""
        return self.origin + t * self.direction


class Material(IntEnum):
    """What a surface does with the light that reaches it."""

    DIFFUSE = 0
    MIRROR = 1
    GLASS = 2


def _material(value: Any) -> Material:
    """A material from its member, its number, or its name in any case."""
    for material in Material:
        if str(value).strip().upper() in (material.name, str(material.value)):
            return material
    raise ValueError(f'material must be "diffuse", "mirror" or "glass", not {value!r}')


@dataclass(frozen=True, slots=True)
class Sphere:
    """A ball and its surface. Make a changed copy with `dataclasses.replace`."""

    center: Vec3
    radius: float
    color: Vec3 = Vec3(1, 1, 1)  # the share of red, green and blue light that it sends on
    material: Material = Material.DIFFUSE
    emission: Vec3 = Vec3(0, 0, 0)  # radiance leaving its outside, on top of what it reflects
    ior: float = 1.5  # glass: the index of refraction
    transparency: float = 1.0  # glass: the share of refracted light that gets through

    def __post_init__(self) -> None:
        validation.settle(
            self,
            center=validation.vector("center", self.center),
            radius=validation.positive("radius", self.radius),
            color=validation.color("color", self.color),
            material=_material(self.material),
            emission=validation.vector("emission", self.emission, low=0),
            ior=validation.positive("ior", self.ior),
            transparency=validation.number("transparency", self.transparency, 0, 1),
        )


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray met a sphere."""

    t: float  # the distance along the ray
    position: Vec3
    normal: Vec3  # a unit vector, turned to face the ray
    inside: bool  # whether the ray came from within the sphere
    sphere: Sphere
    index: int  # the sphere's place in scene.spheres


def hit_sphere(ray: Ray, center: Vec3, radius: float) -> float:
    """The smallest t > 0 at which `ray` is on the sphere, or `math.inf` if there is none."""
    # Solve a t² + 2 b t + c = 0. For a unit direction a is 1; keeping it forgives the others.
    offset = ray.origin - center
    a = dot(ray.direction, ray.direction)
    b = dot(ray.direction, offset)
    c = dot(offset, offset) - radius * radius
    discriminant = b * b - a * c
    if discriminant < 0 or (b > 0 and c > 0):  # passes by, or starts outside and leads away
        return math.inf
    root = math.sqrt(discriminant)
    if -b - root > 0:
        return (-b - root) / a
    if -b + root > 0:
        return (-b + root) / a
    return math.inf
