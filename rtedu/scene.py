"""Everything that a tracer can see: spheres, a camera and the sky."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike

from rtedu.camera import Camera
from rtedu.engine import validation
from rtedu.engine.hierarchy import Hierarchy
from rtedu.files.scene_writer import save_scene
from rtedu.geometry import Hit, Ray, Sphere, hit_sphere
from rtedu.vector import Vec3, dot, normalize

# The direction towards the distant light of lessons 02 to 04.
LIGHT = normalize(Vec3(1, 1, 1))

MAX_SPHERES = 200_000
FEW = 6  # up to this many spheres, it is quickest to try them one by one
# A sky this bright already burns out the picture, so anything above it is a 0-255 colour.
BRIGHTEST_SKY = 16


class NotANumber(FloatingPointError):
    """A ray holds NaN. A render counts its sample as NaN and goes on."""


def refuse_nan(ray: Ray) -> None:
    """Stop a NaN ray, which misses everything and would otherwise pass for a view of the sky."""
    raise NotANumber(f"this ray holds NaN: {ray}")


@dataclass(frozen=True, repr=False)
class Scene:
    """Spheres under a sky of constant radiance. Make a changed copy with `dataclasses.replace`."""

    spheres: Sequence[Sphere] = ()
    camera: Camera = Camera()
    sky: Vec3 = Vec3(0, 0, 0)

    def __post_init__(self) -> None:
        sky = validation.color("sky", self.sky, BRIGHTEST_SKY)
        validation.settle(self, spheres=tuple(self.spheres), sky=sky)
        if len(self.spheres) > MAX_SPHERES:
            raise ValueError(f"{len(self.spheres):,} spheres are over the limit, {MAX_SPHERES:,}")
        for index, sphere in enumerate(self.spheres):
            if not isinstance(sphere, Sphere):
                raise TypeError(f"spheres[{index}] must be a Sphere, not {type(sphere).__name__}")
        if not isinstance(self.camera, Camera):
            raise TypeError(f"camera must be a Camera, not {type(self.camera).__name__}")

    @cached_property
    def lights(self) -> tuple[int, ...]:
        """The places in `spheres` of those that emit light."""
        return tuple(i for i, sphere in enumerate(self.spheres) if max(sphere.emission) > 0)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.spheres)

    def intersect(self, ray: Ray) -> Hit | None:
        """The nearest hit in front of the ray's origin, or None if the ray escapes."""
        nearest, index = math.inf, -1
        if len(self.spheres) > FEW:
            nearest, index, _ = self.hierarchy.search(ray)
        else:
            for i, sphere in enumerate(self.spheres):
                t = hit_sphere(ray, sphere.center, sphere.radius)
                if t < nearest:
                    nearest, index = t, i
        if index < 0:
            if math.isnan(dot(ray.origin, ray.direction)):
                refuse_nan(ray)
            return None

        sphere = self.spheres[index]
        position = ray.at(nearest)
        outward = (position - sphere.center) * (1 / sphere.radius)
        inside = dot(outward, ray.direction) > 0
        return Hit(nearest, position, -outward if inside else outward, inside, sphere, index)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the scene as a TOML file that `load_scene` reads."""
        save_scene(self, path)

    def __repr__(self) -> str:
        count = f"{len(self.spheres)} sphere{'' if len(self.spheres) == 1 else 's'}"
        return f"Scene(<{count}>, {self.camera}, sky={self.sky})"
