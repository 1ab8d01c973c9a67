"""Next-event estimation: choose a lamp, and sample a direction towards it.

A lamp's `aim(point, rng)` gives a direction, the distance to the lamp that way, and the pdf per
solid angle, which is 0 if no light comes that way. Its `pdf(point, hit)` is that same density.
`shine` is `aim` with a fourth value: the radiance that comes from there.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from rtedu.engine import returns
from rtedu.files.triangles import area_vectors
from rtedu.geometry import Quad, Sphere
from rtedu.lights import cone_pdf
from rtedu.mapped_lamp import MappedLamp
from rtedu.mesh import Mesh, corners
from rtedu.model import Model
from rtedu.punctual import Punctual
from rtedu.rays import Hit, Mapped
from rtedu.rng import Rng, put_back
from rtedu.sampling import Distribution, in_cone, in_triangle
from rtedu.shape import Shape
from rtedu.vector import Vec3, dot, length

MANY = 32  # beyond this many lamps, weighing each one at every bounce costs more than it saves


def solid_angle_pdf(area: float, distance: float, cosine: float) -> float:
    """The pdf per solid angle of a uniform random point of a lamp, seen at this cosine."""
    return distance * distance / (area * cosine) if cosine > 0 else 0.0


class EvenLamp:
    """A lamp that is equally bright all over."""

    shape: Any
    aim: Any

    def shine(self, point: Vec3, rng: Rng) -> tuple[Vec3, float, float, Vec3]:
        direction, distance, pdf = self.aim(point, rng)
        light = self.shape.emission
        if isinstance(self.shape, Punctual):
            light *= self.shape.falloff(-direction)
        return direction, distance, pdf, light

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.shape.bounds()


class SphereLamp(EvenLamp):
    """Draws from the cone of directions that a sphere fills."""

    def __init__(self, shape: Sphere) -> None:
        self.shape, self.area = shape, 4 * math.pi * shape.radius**2
        self.scale = 2 / self.area

    def aim(self, point: Vec3, rng: Rng) -> tuple[Vec3, float, float]:
        offset, radius = self.shape.center - point, self.shape.radius
        squared = dot(offset, offset)
        tangent_squared = squared - radius * radius  # from the point to the sphere's outline
        if tangent_squared <= 0:
            return Vec3(0, 1, 0), 0.0, 0.0
        spread = squared + math.sqrt(squared * tangent_squared)  # radius² / (1 - cosine)
        direction = in_cone(offset * (1 / math.sqrt(squared)), radius * radius / spread, rng)
        middle = dot(offset, direction)
        distance = middle - math.sqrt(abs(middle * middle - tangent_squared))
        return direction, distance, spread * self.scale

    def pdf(self, point: Vec3, hit: Hit) -> float:
        return cone_pdf(point, self.shape)


class AreaLamp(EvenLamp):
    """Draws a uniform random point of a shape that has `area` and `sample`."""

    def __init__(self, shape: Any) -> None:
        self.shape, self.area = shape, float(shape.area())
        self.surface = returns.checked_shape(shape)

    def sample(self, rng: Rng) -> tuple[Vec3, Vec3]:
        return self.surface.sample(rng)

    def aim(self, point: Vec3, rng: Rng) -> tuple[Vec3, float, float]:
        target, normal = self.sample(rng)
        distance = length(target - point)
        direction = (target - point) * (1 / max(distance, 1e-300))
        return direction, distance, solid_angle_pdf(self.area, distance, -dot(direction, normal))

    def pdf(self, point: Vec3, hit: Hit) -> float:
        normal = self.surface.outward(hit.position, hit.part)
        return solid_angle_pdf(self.area, hit.t, dot(point - hit.position, normal) / hit.t)


class MeshLamp(AreaLamp):
    """Draws a triangle by its area, and then a point of it."""

    def __init__(self, shape: Mesh) -> None:
        placed = shape.triangles.corners @ shape.transform.forward.array().T
        areas = np.linalg.norm(area_vectors(placed), axis=1) / 2
        self.shape, self.area, self.by_area = shape, float(areas.sum()), Distribution(areas)
        self.surface = shape

    def sample(self, rng: Rng) -> tuple[Vec3, Vec3]:
        mesh, part = self.shape, self.by_area.draw(rng)
        a, b, c = corners(mesh.triangles.corners, part)
        point = mesh.transform.to_world(in_triangle(a, b, c, rng))
        return point, mesh.outward(point, part)


def lamps_of(shape: Any) -> list[Any]:
    """The samplers for `shape`. It has none if it is dark, or if only a bounce can find it."""
    if isinstance(shape, Model):
        above = shape.transform.array()
        return [
            MappedLamp(each.shape, above @ each.transform.array(), each.double_sided)
            for each in shape.file.glowing
        ]
    if max(shape.emission) == 0:
        return []
    has_area = hasattr(shape, "sample") and hasattr(shape, "area")
    is_round = isinstance(shape, Sphere) and type(shape).intersect is Sphere.intersect
    if shape._maps is not None and (shape._maps.emission is not None or shape._has_holes):
        is_known = isinstance(shape, Mesh) or is_round
        is_simple = has_area and type(shape).nearest is Shape.nearest
        return [MappedLamp(shape, np.eye(4))] if is_known or is_simple else []
    if isinstance(shape, Mesh):
        return [MeshLamp(shape)]
    if has_area:
        return [AreaLamp(shape)]
    return [SphereLamp(shape)] if is_round or isinstance(shape, Punctual) else []


def emitted(hit: Hit) -> Vec3:
    """The light that a ray finds at `hit`. Only aiming finds that of a lamp with no size."""
    return (
        Vec3(0, 0, 0) if hit.inside or isinstance(hit.surface, Punctual) else hit.surface.emission
    )


def facing(lamp: Any) -> Vec3:
    """The normal of a plain, glowing quad, and zero for any other lamp."""
    is_flat = type(lamp) is AreaLamp and type(lamp.shape) is Quad
    return lamp.shape.normal if is_flat else Vec3(0, 0, 0)


class Lamps:
    """The lamps of a scene. One that is bright, near or facing a point is chosen more often."""

    def __init__(self, shapes: Sequence[Shape], lamps: Sequence[list[Any]]) -> None:
        """`lamps` has what `lamps_of` gave for each of `shapes`."""
        self.all, self.shapes = tuple(chain.from_iterable(lamps)), shapes
        counts = np.array([*map(len, lamps)])
        self.places = np.where(counts, np.cumsum(counts) - counts, -1)  # of each shape's first
        self.powers = np.array([sum(lamp.shape.emission) * lamp.area for lamp in self.all]) + 1e-200
        self.by_power = Distribution(self.powers / self.powers.mean() + 0.25)
        boxes = np.array([lamp.bounds() for lamp in self.all]).clip(-1e9, 1e9)
        self.centers = tuple(Vec3(*box.mean(axis=0)) for box in boxes)
        self.sizes = np.ptp(boxes, axis=1).max(axis=1) ** 2 / 4 + 1e-12
        self.normals = tuple(map(facing, self.all))

    def weight(self, place: int, point: Vec3) -> float:
        """A guess at the light from a lamp. It ignores shadows, so a square root softens it."""
        offset, normal = point - self.centers[place], self.normals[place]
        power, squared = float(self.powers[place]), dot(offset, offset) + 1e-300
        if dot(normal, normal) > 0:  # a flat lamp shines forwards, four times as much as a ball
            power *= 4 * max(dot(normal, offset), 0.0) / math.sqrt(squared) + 0.02
        return math.sqrt(power / max(squared, float(self.sizes[place])))

    def total_weight(self, point: Vec3) -> float:
        total = 0.0
        for place in range(len(self.all)):
            total += self.weight(place, point)
        return total

    def choose(self, point: Vec3, rng: Rng) -> tuple[Any, float]:
        """A lamp to light `point` with, and the chance that it had."""
        if len(self.all) == 1:
            return self.all[0], 1.0
        if len(self.all) > MANY:
            place = self.by_power.draw(rng)
            return self.all[place], self.by_power.chance(place)
        total = self.total_weight(point)
        place, left = 0, rng.random() * total
        while (weight := self.weight(place, point)) <= left and place < len(self.all) - 1:
            place, left = place + 1, left - weight
        put_back(left / weight, rng)  # so that each lamp's points are evenly spread
        return self.all[place], weight / total

    def place_of(self, hit: Hit) -> int:
        """The place in `all` of the lamp that `hit` is on, or -1."""
        place = int(self.places[hit.index]) if 0 <= hit.index < len(self.places) else -1
        surface = hit.surface
        if isinstance(surface, Mapped) and place >= 0:
            if isinstance(model := self.shapes[hit.index], Model):
                number = int(model.file.lamp_numbers[surface.instance])
                return place + number if number >= 0 else -1
        return place

    def pdf(self, point: Vec3, hit: Hit) -> float:
        """The density with which `choose` and `aim` together lead from `point` to `hit`."""
        place = self.place_of(hit)
        if place < 0:
            return 0.0
        pdf = self.all[place].pdf(point, hit)
        if len(self.all) == 1:
            return pdf
        if len(self.all) > MANY:
            return pdf * self.by_power.chance(place)
        return pdf * self.weight(place, point) / self.total_weight(point)
