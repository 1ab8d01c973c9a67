"""Freeze a function together with all that it reads, and tell when any of that has changed.

Numba treats globals as constants. Compiled code may therefore be used again only while the
function's code, its helpers' code and the values that they read are all the same.
"""

import hashlib
import inspect
import math
import sys
from collections.abc import Callable, Hashable
from enum import Enum, EnumMeta
from functools import partial
from numbers import Integral, Number
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rtedu.camera import Camera
from rtedu.engine.jit import bytecode, structs, trigonometry
from rtedu.engine.jit.memory import Pinned
from rtedu.engine.reach import look_up, mentions
from rtedu.geometry import Ray, Sphere
from rtedu.knob import Knob
from rtedu.scene import Scene
from rtedu.vector import Vec3

Path = tuple[str, ...]

# Compiled code takes attributes of these itself. Those of anything else (a module, a settings
# object, a slider) are looked up beforehand.
_NATIVE = Number, str, tuple, list, np.ndarray, Enum, EnumMeta, Vec3, Ray, Sphere, Camera, Scene
# Numba has its own versions of what it supports from these.
_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "numba"}


def own_function(value: Any) -> FunctionType | None:
    """`value` as a plain function that is ours to compile, if it is one."""
    if isinstance(value, partial) and not value.args and (inner := own_function(value.func)):
        if not value.keywords.keys() <= (old := defaults(inner)).keys():
            return None
        code, new = inner.__code__, old | value.keywords
        positional = code.co_varnames[: code.co_argcount]
        copy = FunctionType(code, inner.__globals__, closure=inner.__closure__)
        copy.__defaults__ = tuple(new.pop(name) for name in positional if name in new)
        copy.__kwdefaults__ = new
        return copy
    if isinstance(value, FunctionType):
        if (value.__module__ or "").partition(".")[0] not in _LIBRARIES:
            return value
    return None


def defaults(function: FunctionType) -> dict[str, Any]:
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def reads(function: FunctionType) -> dict[Path, Any]:
    """The present value of each outside name in `function`. Undefined ones are left out."""
    values = {}
    for path, _ in mentions(function.__code__):
        try:
            value, used = look_up(function, path[0]), 1
            while used < len(path) and not isinstance(value, (*_NATIVE, Knob)):
                value, used = getattr(value, path[used]), used + 1
        except (NameError, AttributeError):
            continue
        values[path[:used]] = value
    return values


def _knob_type(knob: Knob, whole_knobs: bool) -> structs.Record:
    if whole_knobs and isinstance(knob.value, Integral):
        return structs.WHOLE_KNOB
    return structs.VECTOR_KNOB if knob.holds_vector else structs.NUMBER_KNOB


class _Identity:
    """Equal only for the same object, which it keeps alive so that its id is not used again."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


def fingerprint(root: Any, whole_knobs: bool) -> Hashable:
    """A key that is equal for two values only if they compile to the same code."""
    seen: dict[FunctionType, int] = {}

    def key(value: Any) -> Hashable:
        if function := own_function(value):
            if function in seen:
                return "again", seen[function]
            seen[function] = len(seen)
            inputs = *defaults(function).items(), *reads(function).items()
            return function.__code__, *((name, key(item)) for name, item in inputs)
        if isinstance(value, tuple | list):
            return type(value), *map(key, value)
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, hashlib.blake2b(value.tobytes()).digest()
        if isinstance(value, Number):
            return type(value), repr(value)  # unlike ==, this holds for NaN and tells -0.0 from 0.0
        if isinstance(value, Knob):
            return _Identity(value), _knob_type(value, whole_knobs)
        if isinstance(value, str | Vec3 | Ray | Sphere | Camera) or inspect.isroutine(value):
            return value
        return _Identity(value)

    return key(root)


def clone(
    function: FunctionType, compiled: Callable[[FunctionType], Any], whole_knobs: bool
) -> FunctionType:
    """A copy of `function` that reads frozen values, and `compiled(helper)` for each helper."""

    def freeze(value: Any) -> Any:
        if helper := own_function(value):
            return compiled(helper)
        if value is math.sin or value is math.cos:
            return getattr(trigonometry, value.__name__)
        if isinstance(value, tuple | list):
            return getattr(value, "_make", tuple)(map(freeze, value))
        if isinstance(value, np.ndarray):
            return value.copy()
        if isinstance(value, Knob):
            return Pinned(_knob_type(value, whole_knobs), value)
        if isinstance(value, Sphere | Scene):
            return Pinned(structs.SPHERE if isinstance(value, Sphere) else structs.SCENE, value)
        if isinstance(value, ModuleType) or value is print:
            return object()  # which does not compile: these would slip past the fingerprint
        return value

    values = reads(function)
    names: dict[str, Any] = {"__name__": __name__}
    for path, value in values.items():
        if not any(path[:length] in values for length in range(1, len(path))):
            holder = names
            for name in path[:-1]:
                holder = vars(holder.setdefault(name, ModuleType(name)))
            holder[path[-1]] = freeze(value)

    code = bytecode.simplified(function.__code__, silence=values.get(("print",)) is print)
    cells = tuple(CellType(names.get(name, object())) for name in code.co_freevars)
    copy = FunctionType(code, names, closure=cells)
    copy.__defaults__ = freeze(function.__defaults__)
    copy.__kwdefaults__ = {k: freeze(v) for k, v in (function.__kwdefaults__ or {}).items()}
    return copy
