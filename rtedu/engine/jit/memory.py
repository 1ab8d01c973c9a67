"""Python objects as the memory and the constants that compiled code reads."""

import weakref
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, imputils
from numba.extending import typeof_impl

from rtedu.camera import Camera
from rtedu.engine.jit.structs import (
    CAMERA,
    FLOAT,
    INT,
    RAY,
    SCENE,
    VEC3,
    Record,
    Struct,
    Table,
    Value,
)
from rtedu.geometry import Ray
from rtedu.knob import Knob
from rtedu.vector import Vec3


def _leaves(struct: Struct, prefix: str = "") -> Iterator[tuple[str, types.Type]]:
    """The fields in the order of memory, with the vectors in them opened up: "center.x"."""
    for name, kind in struct.fields.items():
        if isinstance(kind, Value) and not isinstance(kind, Table):
            yield from _leaves(kind, f"{prefix}{name}.")
        else:
            yield prefix + name, kind


def _format(kind: types.Type) -> str:
    return "2i8" if isinstance(kind, Table) else {FLOAT: "f8", types.float32: "f4"}.get(kind, "i8")


class Pinned:
    """An object copied into memory that compiled code can read for as long as this lives."""

    def __init__(self, kind: Struct, value: Any) -> None:
        self.kind = kind
        self._kept: list[Any] = []
        if isinstance(value, Knob):  # not copied: compiled code must see it change
            self._kept.append(value.memory)
            self.address = value.memory.ctypes.data
        else:
            self.address = self._store(kind, [value])

    def _store(self, kind: types.Type, values: Sequence[Any]) -> int:
        if isinstance(kind, Struct):
            paths, kinds = zip(*_leaves(kind), strict=True)
            rows = list(map(attrgetter(*paths), values))
            if any(isinstance(field, Struct) for field in kinds):
                rows = [tuple(map(self._field, kinds, row)) for row in rows]
            array = np.array(rows, ",".join(map(_format, kinds)))
        else:
            array = np.ascontiguousarray(values, _format(kind))
        self._kept.append(array)
        return array.ctypes.data

    def _field(self, kind: types.Type, value: Any) -> Any:
        if isinstance(kind, Table):
            return self._store(kind.item, value), len(value)
        if kind == SCENE:
            self._kept.append(pinned := _pinned_scene(value))
            return pinned.address
        return self._store(kind, [value]) if isinstance(kind, Record) else value


# By id, because hashing a large scene takes as long as copying it.
_scenes: dict[int, Pinned] = {}


def _pinned_scene(scene: Any) -> Pinned:
    if id(scene) not in _scenes:
        _scenes[id(scene)] = Pinned(SCENE, scene)
        weakref.finalize(scene, _scenes.pop, id(scene), None)
    return _scenes[id(scene)]


typeof_impl.register(Pinned)(lambda value, _: value.kind)
typeof_impl.register(Vec3)(lambda *_: VEC3)
typeof_impl.register(Ray)(lambda *_: RAY)
typeof_impl.register(Camera)(lambda *_: CAMERA)


@imputils.lower_constant(Record)
def _record_constant(context: Any, builder: Any, kind: Record, value: Pinned) -> Any:
    return builder.inttoptr(context.get_constant(INT, value.address), context.get_value_type(kind))


@imputils.lower_constant(Value)
def _value_constant(context: Any, builder: Any, kind: Value, value: Any) -> Any:
    fields = [
        context.get_constant_generic(builder, field, getattr(value, name))
        for name, field in kind.fields.items()
    ]
    return cgutils.make_anonymous_struct(builder, fields)
