"""Turn what a learner's method returns into what a tracer needs, or name the method at fault.

The compiler knows the class of each value, so it leaves out the cases that do not arise.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from rtedu.engine.language import tr
from rtedu.vector import Vec3, dot, normalize

NUMBERS: Any = float, int, Real, np.bool_
MATERIAL_MODULES = "rtedu.materials", "rtedu.glass", "rtedu.metallic_roughness"


def channels(value: Any) -> Vec3 | None:
    """One number, three, or a vector of the learner's own, as a Vec3. Otherwise None."""
    r, g, b = _parts(value)
    if isinstance(r, NUMBERS) and isinstance(g, NUMBERS) and isinstance(b, NUMBERS):
        return Vec3(r, g, b)
    return None


def _parts(value: Any) -> tuple[Any, Any, Any]:
    if isinstance(value, NUMBERS):
        return value, value, value
    if hasattr(value, "x") and hasattr(value, "y") and hasattr(value, "z"):
        return _got(value.x), _got(value.y), _got(value.z)
    if hasattr(value, "r") and hasattr(value, "g") and hasattr(value, "b"):
        return _got(value.r), _got(value.g), _got(value.b)
    if hasattr(value, "red") and hasattr(value, "green") and hasattr(value, "blue"):
        return _got(value.red), _got(value.green), _got(value.blue)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return _parts(value.item())
    if hasattr(value, "__getitem__") and not isinstance(value, dict):
        if not hasattr(value, "__len__") or len(value) == 3:
            return value[0], value[1], value[2]
    return None, None, None


def _got(channel: Any) -> Any:
    """As in C++, a vector may have x() and not x."""
    return channel() if callable(channel) else channel


def distance(value: Any, shape: Any, method: str = "intersect") -> float:
    """What `intersect` returned. None, False, NaN and anything up to 0 are a miss."""
    if value is None or (isinstance(value, (bool, np.bool_)) and not value):
        return math.inf
    if isinstance(value, (bool, np.bool_)) or not isinstance(value, NUMBERS):
        raise TypeError(
            tr(
                "{method} must return one distance, or math.inf for a miss, not {value!r:.80}",
                method=_name(shape, method),
                value=value,
            )
        )
    return float(value) if value > 0 else math.inf


def color(value: Any, owner: Any, method: str) -> Vec3:
    if (found := value if isinstance(value, Vec3) else channels(value)) is None:
        raise TypeError(
            tr(
                "{name} must return a colour, but returned {value!r:.80}",
                name=_name(owner, method),
                value=value,
            )
        )
    return found


def vector(value: Any, owner: Any, method: str) -> Vec3:
    found = value if isinstance(value, Vec3) else channels(value)
    if found is None or isinstance(value, NUMBERS):
        raise TypeError(
            tr(
                "{method} must return a Vec3, not {value!r:.80}",
                method=_name(owner, method),
                value=value,
            )
        )
    return found


def direction(value: Any, owner: Any, method: str) -> Vec3:
    """A vector of length 1."""
    found = value if isinstance(value, Vec3) else vector(value, owner, method)
    return found if abs(dot(found, found) - 1) < 1e-6 else normalize(found)


def pair(value: Any, owner: Any, method: str, wanted: str) -> tuple[Any, Any]:
    if not isinstance(value, (tuple, list, np.ndarray)) or len(value) != 2:
        raise TypeError(
            tr(
                "{method} must return two values, {wanted}, not {value!r:.80}",
                method=_name(owner, method),
                wanted=wanted,
                value=value,
            )
        )
    return value[0], value[1]


def number(value: Any, owner: Any, method: str) -> float:
    if not isinstance(value, NUMBERS):
        raise TypeError(
            tr(
                "{method} must return a number, not {value!r:.80}",
                method=_name(owner, method),
                value=value,
            )
        )
    return float(value)


def uv(value: Any, shape: Any, method: str = "uv_at") -> tuple[float, float]:
    u, v = pair(value, shape, method, "(u, v)")
    return number(u, shape, method), number(v, shape, method)


def nearest(value: Any, shape: Any) -> tuple[float, int, int]:
    """What `nearest` returned. None is a miss, and so is a part below 0."""
    if value is None:
        return math.inf, -1, 1
    if not isinstance(value, (tuple, list)) or len(value) != 3:
        raise TypeError(
            tr(
                "{method} must return (distance, part, tests), not {value!r:.80}",
                method=_name(shape, "nearest"),
                value=value,
            )
        )
    t = distance(value[0], shape, "nearest")
    if t == math.inf or value[1] is None or value[1] < 0:
        return math.inf, -1, int(value[2])
    return t, int(value[1]), int(value[2])


def _name(owner: Any, method: str) -> str:
    return f"{type(owner).__name__}.{method}"


@dataclass(frozen=True)
class OwnSmooth:
    """A learner's material that has `scatter`, which may return None to absorb the ray."""

    material: Any

    def scatter(self, hit: Any, outgoing: Vec3, rng: Any) -> tuple[Vec3, Vec3]:
        own = self.material
        if (value := own.scatter(hit, outgoing, rng)) is None:
            return hit.normal, Vec3(0, 0, 0)
        incoming, weight = pair(value, own, "scatter", "(direction, weight)")
        if incoming is None or (weight := color(weight, own, "scatter")) == Vec3(0, 0, 0):
            return hit.normal, Vec3(0, 0, 0)
        return direction(incoming, own, "scatter"), weight


@dataclass(frozen=True)
class OwnRough:
    """A learner's material that has a BRDF. Its `sample` may return None to absorb the ray."""

    material: Any

    @property
    def transmits(self) -> bool:
        return getattr(self.material, "transmits", False)

    def evaluate(self, hit: Any, outgoing: Vec3, incoming: Vec3) -> Vec3:
        return color(self.material.evaluate(hit, outgoing, incoming), self.material, "evaluate")

    def sample(self, hit: Any, outgoing: Vec3, rng: Any) -> Vec3:
        if (value := self.material.sample(hit, outgoing, rng)) is None:
            return Vec3(0, 0, 0)
        found = vector(value, self.material, "sample")
        return found if dot(found, found) == 0 else direction(found, self.material, "sample")

    def pdf(self, hit: Any, outgoing: Vec3, incoming: Vec3) -> float:
        if dot(incoming, incoming) == 0:
            return 0.0
        return number(self.material.pdf(hit, outgoing, incoming), self.material, "pdf")


def checked_material(material: Any) -> Any:
    """`material`, for a tracer to rely on."""
    if type(material).__module__ in MATERIAL_MODULES:
        return material
    return OwnSmooth(material) if hasattr(material, "scatter") else OwnRough(material)


class OwnShape:
    """A learner's shape, as a scene uses it: whatever its methods return is converted here."""

    def __init__(self, shape: Any) -> None:
        self.shape = shape

    def nearest(self, ray: Any, limit: float, any_hit: bool) -> tuple[float, int, int]:
        return nearest(self.shape.nearest(ray, limit, any_hit), self.shape)

    def outward(self, point: Vec3, part: int) -> Vec3:
        return direction(self.shape.outward(point, part), self.shape, "outward")

    def shading_normal(self, ray: Any, point: Vec3, part: int, normal: Vec3) -> Vec3:
        found = self.shape.shading_normal(ray, point, part, normal)
        return direction(found, self.shape, "shading_normal")

    def sample(self, rng: Any) -> tuple[Vec3, Vec3]:
        point, normal = pair(self.shape.sample(rng), self.shape, "sample", "(point, normal)")
        return vector(point, self.shape, "sample"), direction(normal, self.shape, "sample")

    def hit_at(self, ray: Any, t: float, index: int, part: int) -> Any:
        return type(self.shape).hit_at(self, ray, t, index, part)

    @property
    def _maps(self) -> Any:
        return self.shape._maps

    def _surface(self, point: Vec3, part: int) -> Any:
        if (shape := self.shape)._maps is not None:
            return shape._maps.surface(shape, point, part)
        if shape.texture is None:
            return shape
        return shape._painted(uv(shape.coordinates(point, part), shape, "coordinates"), point)


def is_built_in(shape: Any) -> bool:
    """A subclass of a model or of a lamp counts too, since it has no surface of its own."""
    return type(shape).__module__ in ("rtedu.geometry", "rtedu.mesh") or not shape._has_keys


def checked_shape(shape: Any) -> Any:
    """`shape`, for a scene to rely on."""
    return shape if is_built_in(shape) else OwnShape(shape)
