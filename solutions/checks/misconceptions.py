"""Wrong methods that are no small slip in the right one, so each has a model of its own."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from rtedu.checks import Mistake
from rtedu.engine.language import later
from rtedu.geometry import Hit, Ray, hit_sphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, cross, dot, length, normalize


def known(name: str, hint: str, *models: Callable[..., Any]) -> list[Mistake]:
    """One mistake, in each of its spellings."""
    return [Mistake(name, hint, model) for model in models]


def _by_angles(x: int, y: int, width: int, height: int, fov: float) -> Vec3:
    step = math.radians(fov) / height
    yaw, pitch = (x + 0.5 - width / 2) * step, (height / 2 - y - 0.5) * step
    return Vec3(math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch))


def _edge_to_edge(x: int, y: int, width: int, height: int, fov: float) -> Vec3:
    top = math.tan(math.radians(fov) / 2)
    across, up = 2 * x / max(width - 1, 1) - 1, 1 - 2 * y / max(height - 1, 1)
    return normalize(Vec3(across * top * width / height, up * top, -1))


CAMERA = known(
    "even-angles",
    later("The pixels are evenly spaced in angle. They should be evenly spaced on a flat plane."),
    _by_angles,
) + known(
    "centres-on-the-edge",
    later("The outer pixels' centres lie on the picture's edge. They belong half a pixel inside."),
    _edge_to_edge,
)


def _by_roots(choose: Callable[[float, float], float], b_factor: int = 2) -> Callable[..., float]:
    """A sphere test that makes its result from the two roots in this way."""

    def model(ray: Ray, center: Vec3, radius: float) -> float:
        away = ray.origin - center
        b = b_factor * dot(away, ray.direction)
        square = b * b - 4 * (dot(away, away) - radius**2)
        return math.inf if square < 0 else choose((-b - square**0.5) / 2, (-b + square**0.5) / 2)

    return model


def _ahead(t: float) -> float:
    return t if t > 0 else math.inf


SPHERE = [
    *known(
        "sign-of-root-ignored",
        later("The root nearest to 0 is taken, even if it is negative, and so behind the ray."),
        _by_roots(lambda near, far: min(abs(near), abs(far))),
        _by_roots(lambda near, far: _ahead(min(near, far, key=abs))),
        _by_roots(lambda near, far: _ahead(min(far, near, key=abs))),
        _by_roots(lambda near, far: min(near, far, key=abs)),
        _by_roots(lambda near, far: min(_ahead(abs(near)), _ahead(abs(far)))),
    ),
    *known(
        "closest-approach",
        later("That is where the ray passes closest to the centre. It meets the surface sooner."),
        _by_roots(lambda near, far: _ahead((near + far) / 2)),
        _by_roots(lambda near, far: (near + far) / 2),
    ),
    *known(
        "two-formulas",
        later("With 4ac and 2a in the quadratic formula, b needs its factor of 2."),
        _by_roots(lambda near, far: min(_ahead(near), _ahead(far)), 1),
    ),
]


def _among_hits(ray: Ray, spheres: Any) -> int | None:
    hits = [t for s in spheres if (t := hit_sphere(ray, s.center, s.radius)) < math.inf]
    return hits.index(min(hits)) if hits else None


NEAREST = known(
    "index-among-hits",
    later("That is its place among the spheres that are hit, and not its index in `spheres`."),
    _among_hits,
)


def _others_only(scene: Scene, hit: Hit, light: Vec3) -> bool:
    ray = Ray(hit.position, light)
    others = (s for index, s in enumerate(scene.spheres) if index != hit.index)
    return any(hit_sphere(ray, s.center, s.radius) < math.inf for s in others)


def _unless_itself(scene: Scene, hit: Hit, light: Vec3) -> bool:
    found = scene.intersect(Ray(hit.position + 1e-4 * hit.normal, light))
    return found is not None and found.index != hit.index


SHADOW = known(
    "own-sphere-skipped",
    later("The sphere that was hit is left out, but it does shade its own far side."),
    _others_only,
    _unless_itself,
)


def _tangents(direction: Vec3, normal: Vec3, eta: float, checks: bool) -> Vec3 | None:
    c = -dot(direction, normal)
    if checks and eta**2 * (1 - c * c) > 1:
        return None
    return normalize(eta * (direction + c * normal) - c * normal)


REFRACTION = known(
    "normal-part-kept",
    later(
        "The part along the normal is kept, so normalising changes the sine again. How long must "
        "that part be, for the whole to have length 1?"
    ),
    partial(_tangents, checks=True),
    partial(_tangents, checks=False),
)


def _sees(blocks: Callable[[Ray, Any, float], bool]) -> Callable[..., bool]:
    def model(scene: Scene, point: Vec3, index: int) -> bool:
        way = scene.spheres[index].center - point
        others = (sphere for place, sphere in enumerate(scene.spheres) if place != index)
        return not any(blocks(Ray(point, normalize(way)), each, length(way)) for each in others)

    return model


def _on_the_line(ray: Ray, sphere: Any, reach: float) -> bool:
    away = sphere.center - ray.origin
    return length(cross(away, ray.direction)) < sphere.radius and dot(away, ray.direction) < reach


SIGHT = [
    *known(
        "lamps-cast-no-shadow",
        later("Every glowing sphere is left out. Only the lamp that is asked about should be."),
        _sees(
            lambda ray, s, far: not any(s.emission) and hit_sphere(ray, s.center, s.radius) < far
        ),
    ),
    *known(
        "blocker-behind",
        later("A sphere behind the point blocks the lamp, though the ray never goes there."),
        _sees(_on_the_line),
    ),
]


def _digits(index: int, base: int) -> list[int]:
    return [index % base, *_digits(index // base, base)] if index else []


def _counted_by_logarithm(index: int, base: int) -> float:
    count = math.ceil(math.log(index, base)) if index else 0
    return sum(d / base ** (k + 1) for k, d in enumerate(_digits(index, base)[:count]))


DIGITS = known(
    "read-as-decimal",
    later("The mirrored digits are read in base 10. They are still in `base`."),
    lambda index, base: float("0." + "".join(map(str, _digits(index, base)))),
) + known(
    "power-of-the-base",
    later("A digit is lost when `index` is an exact power of the base. How many has 100?"),
    _counted_by_logarithm,
)
