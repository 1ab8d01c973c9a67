"""What every shape has in common, and what a new one must add."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rtedu.engine import surfaces
from rtedu.engine.language import tr
from rtedu.engine.validation import LARGEST_NUMBER
from rtedu.materials import Diffuse, Droplet, Glass, Material, Mirror, RoughMirror
from rtedu.rays import Hit, Painted, Ray
from rtedu.vector import Vec3, dot


@dataclass(frozen=True, kw_only=True, eq=False)
class Shape:
    """A surface. To make a new kind, inherit from this and write `intersect` and `normal_at`.

    Add `bounds` so that most rays can pass it by, and `uv_at` for textures. A glowing shape with
    `area()` and `sample(rng)`, which gives an evenly random point and its normal, is aimed at.
    """

    color: Vec3 = Vec3(1, 1, 1)  # the share of red, green and blue light that it sends on
    material: Any = Material.DIFFUSE  # a Material, its name, or an object: see rtedu.materials
    emission: Vec3 = Vec3(0, 0, 0)  # radiance leaving its outside, on top of what it reflects
    ior: float = 1.5  # glass: the index of refraction
    transparency: float = 1.0  # glass: the share of refracted light that gets through
    texture: Any = None  # multiplies the colour. A picture, or an object: see rtedu.textures
    roughness: float = 0.0  # mirror: GGX's alpha
    density: float = 1.0  # fog: the chance of a collision, per unit of length

    def __post_init__(self) -> None:
        surfaces.settle(self)

    def intersect(self, ray: Ray) -> float:
        """The smallest t > 0 at which `ray` is on the shape, or `math.inf` if there is none."""
        raise NotImplementedError(
            tr("{kind} needs a method intersect(self, ray)", kind=type(self).__name__)
        )

    def normal_at(self, point: Vec3) -> Vec3:
        """The unit vector that points out of the shape, at a point of it."""
        raise NotImplementedError(
            tr("{kind} needs a method normal_at(self, point)", kind=type(self).__name__)
        )

    def uv_at(self, point: Vec3) -> tuple[float, float]:
        """The texture coordinates of a point of the shape."""
        return 0.0, 0.0

    def bounds(self) -> tuple[Vec3, Vec3]:
        """The lowest and the highest corner of a box that holds the shape."""
        far = Vec3(LARGEST_NUMBER, LARGEST_NUMBER, LARGEST_NUMBER)
        return -far, far

    @cached_property
    def bsdf(self) -> Any:
        """The material, as an object with methods."""
        if self.material is Material.MIRROR:
            return RoughMirror(max(self.roughness, 1e-4)) if self.roughness else Mirror()
        if self.material is Material.GLASS:
            return Glass(self.ior, self.transparency)
        if self.material is Material.FOG:
            return Droplet()
        return Diffuse() if self.material is Material.DIFFUSE else self.material

    def hit(self, ray: Ray, t: float, index: int, part: int) -> Hit:
        """All about the point at `t`, which is worked out only for the nearest shape."""
        position = ray.at(t)
        normal = self.outward(position, part)
        inside = dot(normal, ray.direction) > 0
        normal = self.shading_normal(ray, position, part, -normal if inside else normal)
        texture = self.texture
        if texture is None:
            return Hit(t, position, normal, inside, self, index, part)
        u, v = self.coordinates(position, part)
        surface = Painted(self, self.color * texture.color_at(u, v, position))
        return Hit(t, position, normal, inside, surface, index, part)

    # A shape of many parts, as a mesh is, writes the next three in place of the simpler ones above.

    def nearest(self, ray: Ray, limit: float, any_hit: bool) -> tuple[float, int, int]:
        """The distance, which need only be right below `limit`, the part, and the tests taken."""
        return self.intersect(ray), 0, 1

    def outward(self, point: Vec3, part: int) -> Vec3:
        return self.normal_at(point)

    def coordinates(self, point: Vec3, part: int) -> tuple[float, float]:
        return self.uv_at(point)

    def shading_normal(self, ray: Ray, point: Vec3, part: int, normal: Vec3) -> Vec3:
        """The normal to shade with, given the true one. Both face the ray."""
        return normal
