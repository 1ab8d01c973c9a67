"""A tree of named parts, and the instances that it comes to."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rtedu.engine.assembly import check_part
from rtedu.engine.bvh.cutouts import searchable
from rtedu.geometry import Quad, Sphere
from rtedu.mesh import Mesh
from rtedu.rays import Hit, Ray
from rtedu.transform import Transform
from rtedu.vector import Vec3, length, normalize


@dataclass(frozen=True, eq=False, repr=False)
class Part:
    """A shape, the parts that hang from it, or both. Its matrix moves them all."""

    name: str
    shape: Any = None  # a Mesh, a Sphere or a Quad, with its surface
    matrix: Any = field(default_factory=lambda: np.eye(4))  # from its space to its parent's
    children: tuple["Part", ...] = ()
    double_sided: bool = False  # whether its shape glows from behind too
    material_name: str = ""  # what the file calls its shape's material

    def __post_init__(self) -> None:
        check_part(self, (Mesh, Sphere, Quad))

    def walk(self, above: Any = None) -> Iterator[tuple["Part", np.ndarray]]:
        """This part and all below it, each with the product of the matrices down to it."""
        matrix = self.matrix if above is None else above @ self.matrix
        yield self, matrix
        for child in self.children:
            yield from child.walk(matrix)

    def __repr__(self) -> str:
        return f"<Part {self.name!r}>"


class Instance:
    """A shape in another place. The shape stays where it is, and each ray is moved to it."""

    def __init__(self, part: Part, matrix: np.ndarray) -> None:
        self.name, self.shape, self.transform = part.name, part.shape, Transform(matrix)
        self.double_sided = part.double_sided and max(part.shape.emission) > 0
        self.surface = searchable(part.shape)

    def local(self, ray: Ray) -> tuple[Ray, float]:
        """The ray in the shape's own space, and how many times longer distances are there."""
        direction = self.transform.backward.times(ray.direction)
        stretch = length(direction)
        return Ray(self.transform.to_object(ray.origin), direction / stretch), stretch

    def nearest(self, ray: Ray, limit: float, any_hit: bool) -> tuple[float, int, int]:
        local, stretch = self.local(ray)
        t, part, tests = self.surface.nearest(local, limit * stretch, any_hit)
        return t / stretch, part, tests

    def hit_at(self, ray: Ray, t: float, index: int, part: int) -> Hit:
        local, stretch = self.local(ray)
        hit = self.shape.hit_at(local, t * stretch, index, part)
        normal = normalize(self.transform.for_normals.times(hit.normal))
        inside = hit.inside and not self.double_sided
        return replace(hit, t=t, position=ray.at(t), normal=normal, inside=inside)

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.transform.box(*self.shape.bounds())
