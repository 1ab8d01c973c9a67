"""What every shape has in common, and what a new one must add."""

from dataclasses import KW_ONLY
from functools import cached_property
from typing import Any

from rtedu.engine import returns, surfaces
from rtedu.engine.language import tr
from rtedu.engine.shape_base import ShapeBase
from rtedu.engine.validation import LARGEST_NUMBER
from rtedu.glass import RoughGlass
from rtedu.image import Image
from rtedu.maps import Maps
from rtedu.materials import Diffuse, Glass, IsotropicPhase, Material, Mirror, RoughMirror
from rtedu.rays import Hit, Painted, Ray
from rtedu.textures import ImageTexture
from rtedu.vector import Vec3, dot


class Shape(ShapeBase):
    """A surface. To make a new kind, inherit from this and write `intersect` and `normal_at`.

    The keys below can be set in `__init__` or in the class, or be given as keywords.
    Add `bounds` so that the BVH can skip it, and `uv_at` for textures. A glowing shape is sampled
    as a lamp if it has `area()` and `sample(rng)`, a uniform random point and its normal.
    """

    _: KW_ONLY
    color: Vec3 = Vec3(1, 1, 1)  # the albedo: how much red, green and blue light it reflects
    material: Any = Material.DIFFUSE  # a Material, its name, or an object: see rtedu.materials
    emission: Vec3 = Vec3(0, 0, 0)  # radiance leaving its outside, on top of what it reflects
    ior: float = 1.5  # glass: the index of refraction
    transparency: float = 1.0  # glass: the fraction of refracted light that gets through
    texture: Any = None  # multiplies colour and emission. A picture, an object, or `Maps`
    roughness: float = 0.0  # mirror and glass: GGX's alpha
    density: float = 1.0  # fog: the chance of a collision, per unit of length
    _keys = surfaces.key_checks(Material, Image, ImageTexture)
    _maps_class = Maps

    def intersect(self, ray: Ray) -> float:
        """The smallest t > 0 at which `ray` is on the shape, or `math.inf` if there is none."""
        raise NotImplementedError(
            tr("{kind} needs a method intersect(self, ray)", kind=type(self).__name__)
        )

    def normal_at(self, point: Vec3) -> Vec3:
        """The unit vector that points out of the shape, at a point of it."""
        raise NotImplementedError(
            tr(
                "{kind} has no normal_at. If it has many parts, as a mesh has, get the part from "
                "nearest(ray, limit, any_hit), and the normal from outward(point, part)",
                kind=type(self).__name__,
            )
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
            if self.roughness:
                return RoughGlass(self.roughness, self.ior, self.transparency)
            return Glass(self.ior, self.transparency)
        if self.material is Material.FOG:
            return IsotropicPhase()
        if self.material is Material.DIFFUSE:
            return Diffuse()
        return returns.checked_material(self.material)

    @property
    def _is_fog(self) -> bool:
        return self.material is Material.FOG

    def hit_at(self, ray: Ray, t: float, index: int, part: int) -> Hit:
        """The details of the hit at `t`, which are worked out only for the nearest shape."""
        position = ray.at(t)
        normal = self.outward(position, part)
        inside = dot(normal, ray.direction) > 0
        normal = self.shading_normal(ray, position, part, -normal if inside else normal)
        hit = Hit(t, position, normal, inside, self._surface(position, part), index, part)
        return hit if self._maps is None else self._maps.bent(hit, -ray.direction)

    def _surface(self, point: Vec3, part: int) -> Any:
        if self._maps is not None:
            return self._maps.surface(self, point, part)
        return self if self.texture is None else self._painted(self.coordinates(point, part), point)

    def _painted(self, uv: tuple[float, float], point: Vec3) -> Painted:
        color = self.texture.color_at(uv[0], uv[1], point)
        return Painted(self, self.color * returns.color(color, self.texture, "color_at"))

    def _vertex_color(self, point: Vec3, part: int) -> tuple[Vec3, float]:
        """A colour and an alpha. Only a mesh's corners can hold any."""
        return Vec3(1, 1, 1), 1.0

    def _vertex_tangent(self, point: Vec3, part: int) -> tuple[Vec3, float]:
        """The way in which u grows, and the side on which v does: 1, -1, or 0 if it is not told."""
        return Vec3(0, 0, 0), 0.0

    # A shape of many parts, as a mesh is, writes the next three in place of the simpler ones above.

    def nearest(self, ray: Ray, limit: float, any_hit: bool) -> tuple[float, int, int]:
        """The distance, the part that was hit, and a count of tests. Past `limit` is a miss."""
        return returns.distance(self.intersect(ray), self), 0, 1

    def outward(self, point: Vec3, part: int) -> Vec3:
        return returns.direction(self.normal_at(point), self, "normal_at")

    def coordinates(self, point: Vec3, part: int) -> tuple[float, float]:
        return returns.uv(self.uv_at(point), self)

    def shading_normal(self, ray: Ray, point: Vec3, part: int, normal: Vec3) -> Vec3:
        """The normal to shade with, given the true one. Both face the ray."""
        return normal
