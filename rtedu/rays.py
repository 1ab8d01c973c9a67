"""A ray, and what it finds."""

import math
from dataclasses import dataclass
from typing import Any

from rtedu.engine import returns, validation
from rtedu.vector import Vec3, dot

# How far off a surface a new ray starts, so that rounding cannot put it underneath.
OFFSET = 0.001
FINE_OFFSET = 1e-4  # the same for `tracers.path`, whose meshes have fine detail


@dataclass(frozen=True, slots=True)
class Ray:
    """The half-line origin + t * direction, for t > 0. The direction is a unit vector."""

    origin: Vec3
    direction: Vec3

    def __post_init__(self) -> None:
        if not (isinstance(self.origin, Vec3) and isinstance(self.direction, Vec3)):
            validation.set_fields(self, origin=Vec3(*self.origin), direction=Vec3(*self.direction))

    def at(self, t: float) -> Vec3:
        """The point at distance `t` along the ray."""
        return self.origin + t * self.direction


@dataclass(frozen=True, slots=True)
class Painted:
    """One point of a textured shape. It answers as the shape does, but with the colour there."""

    shape: Any
    color: Vec3

    material = property(lambda self: self.shape.material)
    bsdf = property(lambda self: self.shape.bsdf)
    emission = property(lambda self: self.shape.emission)
    ior = property(lambda self: self.shape.ior)
    transparency = property(lambda self: self.shape.transparency)
    roughness = property(lambda self: self.shape.roughness)
    center = property(lambda self: self.shape.center)
    radius = property(lambda self: self.shape.radius)


@dataclass(frozen=True, slots=True)
class Mapped:
    """One point of a shape with `Maps`, or of a model, with all that varies looked up."""

    shape: Any
    color: Vec3
    emission: Vec3
    material: Any  # the nearest of diffuse, mirror and glass, for a tracer that knows only those
    bsdf: Any  # the material itself
    roughness: float
    uv: tuple[float, float]
    instance: int = -1  # which of a model's
    name: str = ""  # of the model's part

    ior = property(lambda self: getattr(self.bsdf, "ior", self.shape.ior))
    transparency = property(lambda self: self.shape.transparency)
    center = property(lambda self: self.shape.center)
    radius = property(lambda self: self.shape.radius)


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray met a shape."""

    t: float  # the distance along the ray
    position: Vec3
    normal: Vec3  # a unit vector, turned to face the ray
    inside: bool  # whether the ray came from within the shape, or from behind a flat one
    surface: Any  # has the `color`, `material` and `emission` here, with any texture looked up
    index: int  # the shape's place in scene.shapes, which start with scene.spheres
    part: int = 0  # which triangle, if the shape is a mesh

    @property
    def sphere(self) -> Any:
        """The surface, by its name in the first lessons, where every shape is a sphere."""
        return self.surface

    @property
    def color(self) -> Vec3:
        return self.surface.color

    @property
    def shape(self) -> Any:
        """The object in the scene, or the shape of a model's part."""
        surface = self.surface
        return surface.shape if isinstance(surface, (Painted, Mapped)) else surface

    @property
    def uv(self) -> tuple[float, float]:
        """The texture coordinates."""
        surface, shape = self.surface, self.shape
        if isinstance(surface, Mapped):
            return surface.uv
        return returns.uv(shape.coordinates(self.position, self.part), shape, "coordinates")


def spawn_ray(hit: Hit, direction: Vec3) -> Ray:
    """The ray from just off the surface, on the side that `direction` leads to."""
    side = math.copysign(FINE_OFFSET, dot(direction, hit.normal))
    return Ray(hit.position + side * hit.normal, direction)
