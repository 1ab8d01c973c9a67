"""Read the rays and the hits of a tracer that has classes of its own for them."""

import math
import re
from contextlib import suppress
from numbers import Real
from types import CodeType
from typing import Any, NamedTuple

from rtedu.geometry import Hit, Ray
from rtedu.rendering.settings import as_color
from rtedu.usercode.ownership import fields, is_learners
from rtedu.vector import Vec3, length

# What books and tutorials call these things.
ORIGINS = "origin", "orig", "o", "start", "position", "pos", "a"
DIRECTIONS = "direction", "dir", "d", "b"
DISTANCES = "t", "distance", "dist"
_TEST = re.compile("hit|intersect|distance|march|closest|nearest", re.IGNORECASE)


class Finding(NamedTuple):
    """A point of a ray at which some call has found a surface."""

    position: Vec3
    name: str  # of the class or the function that found it
    normal: Vec3 = Vec3(0, 0, 0)


def vector(value: Any) -> Vec3 | None:
    with suppress(TypeError, LookupError, AttributeError):
        return None if isinstance(value, Real | str) else as_color(value, vector)
    return None


def _member(value: Any, names: tuple[str, ...]) -> Any:
    held = value if isinstance(value, dict) else fields(value) if is_learners(type(value)) else {}
    held = {str(key).strip("_").lower(): part for key, part in held.items()}
    return next((held[name] for name in names if name in held), None)


def as_ray(value: Any) -> Ray | None:
    """`value` as a Ray, if it is one or has the parts of one."""
    if isinstance(value, Ray):
        return value
    if not isinstance(value, dict) and "ray" not in type(value).__name__.lower():
        return None
    origin, direction = vector(_member(value, ORIGINS)), vector(_member(value, DIRECTIONS))
    if origin is None or direction is None or length(direction) == 0:  # or yet to be filled in
        return None
    return Ray(origin, direction)


def is_test(code: CodeType) -> bool:
    """Whether a function is named as one that tests a ray against something."""
    return _TEST.search(code.co_name) is not None


def is_miss(value: Any) -> bool:
    return value is None or isinstance(value, Real) and not 0 < float(value) < math.inf


def finding(code: CodeType, arguments: list[Any], value: Any, ray: Ray) -> Finding | None:
    """The surface that a call reports: as a record, a record that it fills in, or a distance."""
    parts = list(value) if type(value) in (tuple, list) else [value]
    records = arguments if value is True else parts
    record = next((r for r in records if isinstance(r, Hit) or _member(r, DISTANCES)), None)
    t: Any
    if isinstance(record, Hit):
        t, normal = record.t, record.normal
    elif record is not None:
        t, normal = _member(record, DISTANCES), _member(record, ("normal", "n"))
    else:  # a lone number may be a cosine, and three may be a colour
        numbers = [p for p in parts if isinstance(p, Real) and not isinstance(p, int)]
        t, normal = numbers[0] if is_test(code) and len(numbers) == 1 else None, None
    if not isinstance(t, Real) or is_miss(t):
        return None
    is_method = "." in code.co_qualname.rpartition("<locals>.")[2]
    name = type(arguments[0]).__name__ if is_method and arguments else code.co_name
    return Finding(ray.at(float(t)), name, vector(normal) or Vec3(0, 0, 0))
