"""Copies of objects: the `copy` module, and `dataclasses.replace`."""

import copy
import dataclasses
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Need, Restart
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import STAND_INS, Builder, intrinsic, intrinsic_for, real_class
from rtedu.compiler.objects import scratch
from rtedu.compiler.types import classes
from rtedu.compiler.types.lattice import INT, Array, Generator, Opaque, Record
from rtedu.compiler.types.layouts import Layout
from rtedu.compiler.types.values import Value, record

_HOOKS = "__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"


@intrinsic_for(dataclasses.replace)
def _replace(ir: Builder, thing: Value, /, **changes: Value) -> Value:
    def one(thing: Value) -> Value:
        if not dataclasses.is_dataclass(thing.type.cls):
            ir.fail()
        names = [f.name for f in dataclasses.fields(thing.type.cls) if f.init]
        kept = {name: ir.apply(getattr, thing, name) for name in names if name not in changes}
        return ir.apply(thing.type.cls, **kept, **changes)

    return ir.split(thing, one)


def _copied(ir: Builder, thing: Value, field: Callable[[Value], Value]) -> Value:
    """Another object like `thing`, which holds `field(value)` for each value that `thing` holds."""
    typ, cls = thing.type, thing.type.cls or float
    hooks = (ir.program.class_attribute(cls, name) for name in _HOOKS)
    custom = any(
        isinstance(h, FunctionType) and not classes.is_foreign(h.__module__) for h in hooks
    )
    unknown = isinstance(typ, Opaque | Generator) or classes.is_list_subclass(cls)
    if custom or unknown or real_class(cls) is not cls or typ.unfinished:
        ir.refuse(thing, "__copy__")
    if isinstance(typ, Record):  # Nothing changes it, so it needs no identity of its own.
        return record(typ.shape, [*map(field, thing.fields)])
    if not isinstance(typ, Layout) or cls is FunctionType:
        return thing
    if not classes.is_plain(cls):
        ir.refuse(thing, "__copy__")
    if not ir.heap.needs(Need.ADDRESS, cls):
        raise Restart(Need.ADDRESS, cls)
    typ.membership.read(ir.unit)  # Each field that comes into use anywhere must be copied.
    made = memory.new_object(ir, typ)
    for name in list(typ.fields):
        memory.set_field(ir, made, name, field(scratch.get_field(ir, thing, name)))
    return made


@intrinsic_for(copy.copy)
def _copy(ir: Builder, thing: Value, /) -> Value:
    def one(thing: Value) -> Value:
        if (cls := thing.type.cls or float) in (list, dict, np.ndarray):
            return ir.apply(vars(cls)["copy"], thing)
        if isinstance(own := ir.program.class_attribute(cls, "__copy__"), FunctionType):
            return ir.apply(own, thing)
        return thing if issubclass(cls, tuple) else _copied(ir, thing, lambda value: value)

    return ir.split(thing, one)


STAND_INS[copy.deepcopy] = lambda x: _deep(x, [])


@intrinsic
def _deep(ir: Builder, thing: Value, seen: Value) -> Value:
    def one(thing: Value) -> Value:
        if not isinstance(thing.type, Array | Layout):
            return _copied(ir, thing, lambda value: _deep(ir, value, seen))
        address = Value(INT, [ir.let(f"ptrtoint ptr {thing.part} to i64")])
        return ir.apply(_deep_copy, thing, address, seen)

    return ir.split(thing, one)


def _deep_copy(thing: Any, address: int, seen: list[int]) -> Any:
    if address in seen:
        raise ValueError  # The copy would have to hold one object in two places as well.
    seen.append(address)
    if type(thing) is list or type(thing) is tuple:
        return type(thing)([_deep(item, seen) for item in thing])
    return thing.copy() if type(thing) is np.ndarray else _deep_fields(thing, seen)


@intrinsic
def _deep_fields(ir: Builder, thing: Value, seen: Value) -> Value:
    return _copied(ir, thing, lambda value: _deep(ir, value, seen))
