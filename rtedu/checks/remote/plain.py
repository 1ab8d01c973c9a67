"""The only data that the judge accepts from an answer, and how it is written as JSON.

A value is JSON's own, or a list that starts with its kind. Whatever has no kind stays where it is,
and is known by a number.
"""

import base64
import dataclasses
from numbers import Real
from types import CellType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from rtedu import tracers
from rtedu.camera import Camera
from rtedu.geometry import Quad, Sphere
from rtedu.materials import Diffuse, Glass, Material, Mirror, RoughMirror
from rtedu.rays import Hit, Painted, Ray
from rtedu.scene import Scene
from rtedu.textures import Checker
from rtedu.vector import Vec3

COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
# The judge makes these anew, so their constructors check them. None of them opens a file.
RECORDS: dict[str, Any] = {kind.__name__: kind for kind in (Ray, Hit, Painted)}
SCENERY: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Scene, Camera, Sphere, Quad, Checker, Diffuse, Mirror, Glass, RoughMirror)
}
TRACERS = {name: f for name, f in vars(tracers).items() if isinstance(f, FunctionType)}
NUMERIC = "biufc"  # the kinds of array
MOST_ITEMS, MOST_SHAPES, DEEPEST, MOST_FIELDS = 10**6, 20_000, 30, 8
_SCALARS = {type(None), bool, float, str}


def given_fields(value: Any) -> dict[str, Any]:
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}


def is_scenery(value: Any) -> bool:
    """Whether a scene, or a part of one, has no file, texture or class of the learner's in it."""
    if (kind := type(value)) is tuple:
        return len(value) <= MOST_SHAPES and all(map(is_scenery, value))
    if SCENERY.get(kind.__name__) is kind:
        return all(map(is_scenery, given_fields(value).values()))
    return kind in (type(None), bool, int, float, Vec3, Material)


def is_input(value: Any) -> bool:
    """Whether an object that was sent may come back as the judge's own. The judge calls what an
    answer returns, so it must not be handed a function or a module that it only sent as a tool."""
    return not callable(value) and type(value) not in (ModuleType, CellType)


class Writer:
    """In the answers' process. `lent` has the judge's own number for each object that it sent."""

    def __init__(self) -> None:
        self.lent: dict[int, int] = {}  # by id
        self.own: list[Any] = []  # the objects that the judge has handles for
        self._numbers: dict[int, int] = {}  # their places, by id
        self._room, self._open = 0, set[int]()

    def write(self, value: Any) -> Any:
        self._room = MOST_ITEMS
        self._open.clear()
        return self._value(value)

    def _value(self, value: Any) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind is Vec3:
            return ["Vec3", value.x, value.y, value.z]
        if kind is int:
            return value if abs(value) < 2**64 else ["int", hex(value)]
        if kind is Material:
            return ["Material", int(value)]
        if id(value) in self.lent:
            return ["lent", self.lent[id(value)]]
        if id(value) in self._numbers:
            return ["known", self._numbers[id(value)]]
        if id(value) in self._open or len(self._open) > DEEPEST:
            return self._handle(value)
        self._open.add(id(value))
        written = self._compound(value, kind) or self._handle(value)
        self._open.discard(id(value))
        return written

    def _compound(self, value: Any, kind: type) -> list[Any] | None:
        name = kind.__name__
        if COLLECTIONS.get(name) is kind and self._fits(value, is_hashed=kind in (set, frozenset)):
            return [name, *map(self._value, value)]
        if kind in (dict, MappingProxyType) and self._fits(value, is_hashed=True):
            if "__builtins__" not in value:  # a notebook's globals are too many to send
                return ["dict", *(self._value(each) for pair in value.items() for each in pair)]
        if kind is np.ndarray or isinstance(value, np.generic):
            if value.dtype.kind in NUMERIC and value.size <= 10 * MOST_ITEMS:
                data = base64.b64encode(value.tobytes()).decode()
                return ["array", value.dtype.str, value.shape, data, kind is not np.ndarray]
        if RECORDS.get(name) is kind:
            return ["record", name, self._value(given_fields(value))]
        if SCENERY.get(name) is kind and is_scenery(value):
            return ["scenery", name, self._value(given_fields(value)), self._keep(value)]
        if kind is complex:
            return ["complex", value.real, value.imag]
        if kind is bytes:
            return ["bytes", base64.b64encode(value).decode()]
        if kind is FunctionType and TRACERS.get(name := value.__name__) is value:
            return ["tracer", name]
        return ["..."] if value is ... else None

    def _fits(self, items: Any, is_hashed: bool) -> bool:
        if len(items) > self._room:
            return False
        self._room -= len(items)
        return not is_hashed or all(type(key) is str or is_scenery(key) for key in items)

    def _keep(self, value: Any) -> int:
        self._numbers[id(value)] = len(self.own)
        self.own.append(value)
        return len(self.own) - 1

    def _handle(self, value: Any) -> list[Any]:
        kind = type(value)
        bases = [f"{base.__module__}.{base.__qualname__}" for base in kind.__mro__[:-1]]
        bases += ["builtins.float"] if issubclass(kind, Real) else []
        if issubclass(kind, BaseException):
            return ["error", self._keep(value), kind.__name__, bases, _text(value)]
        return ["handle", self._keep(value), kind.__name__, bases, callable(value), _numbers(value)]


def _text(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""


def _numbers(value: Any) -> dict[str, float]:
    """Those in an object's own fields, such as x, y and z, which saves asking for each."""
    if callable(value) or type(value).__getattribute__ is not object.__getattribute__:
        return {}
    try:
        state: Any = object.__getstate__(value)
    except Exception:
        return {}
    parts = filter(None, state if isinstance(state, tuple) else [state])
    found = {name: item for part in parts for name, item in part.items() if type(item) is float}
    return found if len(found) <= MOST_FIELDS else {}
