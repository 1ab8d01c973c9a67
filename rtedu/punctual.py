"""Lamps with no size, as a file from Blender has them: a point, a spot and a sun.

Each is a glowing sphere that is too small to see, so any tracer that aims at `scene.lights` is lit
by it. `tracers.path` finds them only by aiming, and so never shows the sphere itself.
"""

import math
from dataclasses import dataclass, field

from rtedu.engine import validation
from rtedu.engine.language import tr
from rtedu.geometry import Ray, Sphere, hit_sphere
from rtedu.vector import Vec3, dot, length, normalize

RADIUS = 1e-3  # of a point or a spot, and of the sun as a fraction of its distance
SUN_DISTANCE = 1e6


@dataclass(frozen=True, repr=False)
class Punctual(Sphere, keys=False):
    center: Vec3 = field(init=False, repr=False)
    radius: float = field(init=False, repr=False)

    def _glow(self, center: Vec3, radius: float, intensity: Vec3) -> None:
        """From afar a sphere is a disc, whose intensity is its radiance times its area."""
        emission = intensity / (math.pi * radius * radius)
        black = Vec3(0, 0, 0)
        validation.set_fields(self, center=center, radius=radius, color=black, emission=emission)

    def intersect(self, ray: Ray) -> float:
        """It is not there from within, so a lamp may sit on the camera."""
        is_outside = length(ray.origin - self.center) > self.radius
        return hit_sphere(ray, self.center, self.radius) if is_outside else math.inf

    def nearest(self, ray: Ray, limit: float, any_hit: bool) -> tuple[float, int, int]:
        t = math.inf if any_hit else self.intersect(ray)  # it casts no shadow
        return (t, 0, 1) if t < limit else (limit, -1, 1)

    def falloff(self, outgoing: Vec3) -> float:
        """The fraction of its full intensity that it sends along `outgoing`."""
        return 1.0


@dataclass(frozen=True)
class PointLight(Punctual, keys=False):
    """A surface that faces it from a distance d receives the irradiance intensity / d²."""

    position: Vec3 = Vec3(0, 0, 0)
    intensity: Vec3 = Vec3(1, 1, 1)

    def __post_init__(self) -> None:
        position = validation.vector("position", self.position)
        intensity = validation.vector("intensity", self.intensity, low=0)
        validation.set_fields(self, position=position, intensity=intensity)
        self._glow(position, RADIUS, intensity)


@dataclass(frozen=True)
class SpotLight(PointLight, keys=False):
    """It is full within `inner` degrees of `direction`, and fades to nothing at `outer`."""

    direction: Vec3 = Vec3(0, -1, 0)
    inner: float = 0.0
    outer: float = 45.0

    def __post_init__(self) -> None:
        super().__post_init__()
        outer = validation.number("outer", self.outer, 0, 180)
        inner = validation.number("inner", self.inner, 0, outer)
        validation.set_fields(self, direction=_direction(self.direction), inner=inner, outer=outer)

    def falloff(self, outgoing: Vec3) -> float:
        full, none = math.cos(math.radians(self.inner)), math.cos(math.radians(self.outer))
        share = (dot(outgoing, normalize(self.direction)) - none) / max(full - none, 1e-6)
        share = min(max(share, 0.0), 1.0)
        return share * share * (3 - 2 * share)


@dataclass(frozen=True)
class Sun(Punctual, keys=False):
    """Its light travels along `direction`, and gives `irradiance` to a surface that faces it."""

    direction: Vec3 = Vec3(0, -1, 0)
    irradiance: Vec3 = Vec3(1, 1, 1)

    def __post_init__(self) -> None:
        direction = _direction(self.direction)
        irradiance = validation.vector("irradiance", self.irradiance, low=0)
        validation.set_fields(self, direction=direction, irradiance=irradiance)
        far = SUN_DISTANCE
        self._glow(-far * normalize(direction), RADIUS * far, irradiance * far * far)


def _direction(value: Vec3) -> Vec3:
    if length(direction := validation.vector("direction", value)) == 0:
        raise ValueError(tr("direction must not be [0, 0, 0]"))
    return direction
