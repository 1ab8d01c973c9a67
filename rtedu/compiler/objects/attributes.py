"""Reading and setting attributes, in the order of Python's descriptor protocol."""

import collections
import copy
import dataclasses
import inspect
from collections.abc import Callable, Hashable
from enum import Enum
from functools import cached_property, partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Cause, NeedsIdentity
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import INTRINSICS, STAND_INS, Builder, intrinsic, intrinsic_for
from rtedu.compiler.objects import scratch, sequences
from rtedu.compiler.objects.calls import bound
from rtedu.compiler.types import classes
from rtedu.compiler.types.lattice import (
    UNSET,
    Constant,
    Number,
    Record,
    Shape,
    Symbol,
    Unfinished,
    Unset,
)
from rtedu.compiler.types.layouts import Layout
from rtedu.compiler.types.values import (
    MISSING,
    NOTHING,
    UNKNOWN,
    Value,
    boolean,
    itself,
    record,
    tuple_of,
)
from rtedu.engine import validation, watching
from rtedu.usercode import ownership

_TUPLE_FIELD = type(vars(collections.namedtuple("_", "first"))["first"])
_GETTERS = type(vars(np.ndarray)["shape"]), type(vars(slice)["start"])


def _named(ir: Builder, name: Value, action: Callable[[str], Value]) -> Value:
    """`action(name)`. A name that varies is compiled only for the names of axes and channels."""
    if isinstance(name.known, str):
        return action(name.known)
    if name.type.cls is not str or not name.parts:
        ir.refuse(name)
    cases = {ir.heap.symbol(each): partial(action, each) for each in "xyzrgb"}
    return ir.switch(name.part, dict(cases), lambda: ir.fail(Cause.CALL, "getattr"))


@intrinsic_for(getattr)
def _getattr(ir: Builder, thing: Value, name: Value, default: Value | None = None, /) -> Value:
    def one(thing: Value, name: str) -> Value:
        return _or_else(ir, _find(ir, thing, name), lambda: default or ir.fail())

    return _named(ir, name, lambda name: ir.split(thing, partial(one, name=name)))


@intrinsic_for(hasattr)
def _hasattr(ir: Builder, thing: Value, name: Value, /) -> Value:
    def one(thing: Value, name: str) -> Value:
        found = _find(ir, thing, name, only_ask=True)
        return boolean(ir.is_among(found, [o for o in found.type.options if o is not UNSET]).part)

    return _named(ir, name, lambda name: ir.split(thing, partial(one, name=name)))


def _or_else(ir: Builder, value: Value, otherwise: Callable[[], Value]) -> Value:
    if UNSET not in value.type.options:
        return value
    rest = [option for option in value.type.options if option is not UNSET]
    return ir.choose(ir.is_among(value, [UNSET]).part, otherwise, lambda: value.narrowed(rest))


def _find(ir: Builder, thing: Value, name: str, only_ask: bool = False) -> Value:
    """The attribute, or MISSING."""
    typ = thing.type
    if issubclass(typ.cls or float, BaseException):
        ir.fail()
    if name == "__dict__" and isinstance(typ, Record | Layout) and classes.is_plain(typ.cls):
        return record(Shape(_Fields, ("owner",)), [thing])
    if typ.cls is _Fields and name not in ("owner", "update"):
        ir.refuse(thing.fields[0], "__dict__")
    if name == "__class__":
        return ir.apply(type, thing)
    if isinstance(typ, Constant) or (thing.known is not UNKNOWN and isinstance(typ, Symbol)):
        return _of_constant(ir, thing, name)
    if isinstance(typ, Symbol) and issubclass(typ.cls, Enum):
        members = {ir.heap.symbol(member): ir.constant(member) for member in typ.cls}
        cases = {code: partial(_of_constant, ir, m, name) for code, m in members.items()}
        return ir.switch(thing.part, dict(cases))
    if isinstance(typ, Number) and typ.cls is None:
        return ir.variants(thing, lambda one: _find(ir, one, name, only_ask))
    if typ.cls is super:
        after, receiver = thing.fields
        cls = receiver.known if isinstance(receiver.known, type) else receiver.type.cls
        if after.known not in cls.__mro__:
            ir.fail()
        attribute = ir.program.class_attribute(cls, name, after.known)
        return _through_class(ir, receiver, cls, name, attribute)

    attribute = ir.program.class_attribute(typ.cls, name)
    own = isinstance(typ, Record | Layout | Unfinished) and classes.is_plain(typ.cls)
    if not own:
        if attribute is Unset and (classes.has_dict(typ.cls) and not classes.is_tuple(typ.cls)):
            ir.refuse(thing, name)
        if only_ask and not isinstance(attribute, property):
            return MISSING if attribute is Unset else NOTHING
        return _through_class(ir, thing, typ.cls, name, attribute)
    stored = inspect.ismemberdescriptor(attribute) or classes.is_read_beforehand(attribute)
    if hasattr(type(attribute), "__set__") and not stored:
        return _through_class(ir, thing, typ.cls, name, attribute)

    def elsewhere() -> Value:
        if isinstance(attribute, cached_property):
            value = ir.apply(attribute.func, thing)
            store(ir, thing, name, value)
            return value
        if attribute is not Unset and not stored:
            return _through_class(ir, thing, typ.cls, name, attribute)
        fallback = ir.program.class_attribute(typ.cls, "__getattr__")
        return MISSING if fallback is Unset else ir.apply(fallback, thing, name)

    if not (stored or classes.has_dict(typ.cls)):
        return elsewhere()
    holder = ir.fields if isinstance(typ, Unfinished) else thing
    return _or_else(ir, ir.split(holder, lambda one: fetch(ir, one, name)), elsewhere)


def _of_constant(ir: Builder, thing: Value, name: str) -> Value:
    owner = thing.known
    attribute = ir.program.class_attribute(type(owner), name)
    if isinstance(owner, type):
        attribute = ir.program.class_attribute(owner, name)
        if isinstance(attribute, classmethod) or hasattr(type(attribute), "__get__"):
            if not isinstance(attribute, Enum | type(vars(Enum)["name"])):
                return _through_class(ir, thing, owner, name, attribute)
    elif not isinstance(owner, ModuleType | FunctionType) and (
        inspect.isroutine(attribute) or isinstance(attribute, property)
    ):
        if not isinstance(owner, Enum) and isinstance(owner, str):
            return bound(itself(attribute), thing)
        if isinstance(owner, Enum):
            return _through_class(ir, thing, type(owner), name, attribute)
    return ir.outside((id(owner), ".", name), partial(getattr, owner, name, Unset))


def _through_class(ir: Builder, thing: Value, cls: type, name: str, attribute: Any) -> Value:
    """What `attribute` of the class becomes when it is reached through `thing`."""
    on_class = thing.known is cls
    if attribute is Unset:
        return MISSING
    if isinstance(attribute, staticmethod):
        return ir.constant(attribute.__func__)
    if isinstance(attribute, classmethod):
        return bound(ir.constant(attribute.__func__), itself(cls))
    if not hasattr(type(attribute), "__get__"):
        return ir.outside((cls, ".", name, id(attribute)), lambda: attribute)
    if isinstance(getter := ir.program.class_attribute(type(attribute), "__get__"), FunctionType):
        return ir.apply(getter, attribute, None if on_class else thing, cls)
    if on_class:
        return ir.constant(attribute)
    if isinstance(attribute, property):
        return ir.apply(attribute.fget, thing)
    if isinstance(attribute, _TUPLE_FIELD):
        return sequences.all_items(ir, thing)[attribute.__reduce__()[1][0]]
    if isinstance(attribute, FunctionType):
        replaces = name == "_replace" and attribute.__globals__ is vars(collections)
        return bound(itself(_replace_fields if replaces else attribute), thing)
    if isinstance(attribute, Hashable) and (attribute in INTRINSICS or attribute in STAND_INS):
        if isinstance(attribute, _GETTERS):
            return ir.apply(attribute, thing)
        return bound(itself(attribute), thing)
    ir.refuse(thing, name)


@intrinsic_for(super)
def _super(ir: Builder, cls: Value, receiver: Value, /) -> Value:
    def one(receiver: Value) -> Value:
        return record(Shape(super, ("class", "self"), receiver.type.order), [cls, receiver])

    return ir.split(receiver, one) if isinstance(cls.known, type) else ir.refuse(cls)


# Changing


@intrinsic_for(setattr)
def _setattr(ir: Builder, thing: Value, name: Value, value: Value, /) -> Value:
    def one(thing: Value) -> Value:
        custom = ir.program.class_attribute(thing.type.cls or float, "__setattr__")
        function = custom if isinstance(custom, FunctionType) else object.__setattr__
        if isinstance(thing.type, Constant) and thing.known is not None:
            ir.fail(Cause.CHANGE, getattr(thing.known, "__name__", ""))
        return ir.apply(function, thing, name, value)

    return ir.split(thing, one)


@intrinsic_for(object.__setattr__)
def _plain_setattr(ir: Builder, thing: Value, name: Value, value: Value, /) -> Value:
    def one(thing: Value, name: str) -> Value:
        cls = thing.type.cls
        if not (isinstance(thing.type, Record | Layout | Unfinished) and classes.is_plain(cls)):
            ir.fail() if thing.known is None else ir.refuse(thing, name)
        attribute = ir.program.class_attribute(cls, name)
        if isinstance(attribute, property):
            ir.apply(attribute.fset, thing, value)
        elif inspect.ismemberdescriptor(attribute):
            store(ir, thing, name, value)
        elif hasattr(type(attribute), "__set__"):
            ir.apply(type(attribute).__set__, attribute, thing, value)
        else:
            store(ir, thing, name, value) if classes.has_dict(cls) else ir.fail()
        return NOTHING

    return _named(ir, name, lambda name: ir.split(thing, partial(one, name=name)))


def store(ir: Builder, thing: Value, name: str, value: Value) -> None:
    if value.type.unfinished:
        raise NeedsIdentity(("early", value.type.unfinished))
    if isinstance(thing.type, Unfinished):
        ir.fields = ir.split(ir.fields, lambda fields: _with_field(fields, name, value))
    elif isinstance(thing.type, Record):
        raise NeedsIdentity(thing.type.cls)
    elif (mark := ("scratch", thing.type.cls, name)) in ir.heap.marks:
        shared = partial(scratch.write, ir, (thing.type, name), thing, _original(name), value)
        ir.choose(memory.is_shared(ir, thing), shared, lambda: _store_own(ir, thing, name, value))
    else:
        ir.program.offers[subject := f"{thing.type.cls.__name__}.{name}"] = mark
        ir.fail_if(memory.is_shared(ir, thing), Cause.CHANGE, subject)
        _store_own(ir, thing, name, value)


def _store_own(ir: Builder, thing: Value, name: str, value: Value) -> Value:
    memory.set_field(ir, thing, name, value)
    return NOTHING


def _original(name: str) -> scratch.Original:
    return lambda ir, thing: memory.get_field(ir, thing, name)


def fetch(ir: Builder, thing: Value, name: str) -> Value:
    own = partial(memory.get_field, ir, thing, name)
    if isinstance(thing.type, Layout) and ("scratch", thing.type.cls, name) in ir.heap.marks:
        shared = partial(scratch.read, ir, (thing.type, name), thing, _original(name))
        return ir.choose(memory.is_shared(ir, thing), shared, own)
    return own()


def _with_field(fields: Value, name: str, value: Value) -> Value:
    both = dict(zip(fields.type.shape.names, fields.fields, strict=True)) | {name: value}
    names = tuple(sorted(both))
    return record(Shape(fields.type.cls, names), [both[name] for name in names])


@intrinsic_for(validation.set_fields)
def _set_fields(ir: Builder, thing: Value, /, **values: Value) -> Value:
    for name, value in values.items():
        ir.apply(object.__setattr__, thing, name, value)
    return NOTHING


# A scene need not be told of a change to a shape, since compiled code never changes shared ones.
intrinsic_for(watching.notice)(lambda ir, shape, name: NOTHING)


# Copies


class _Fields:
    """An object's `__dict__`, which can only be copied into another object's."""

    __slots__ = ("owner",)
    owner: Any
    __bool__ = __eq__ = __contains__ = __getitem__ = None  # type: ignore[assignment]

    def update(self, other: Any) -> None:
        _copy_fields(self.owner, other.owner)


intrinsic_for(vars)(lambda ir, thing: ir.apply(getattr, thing, "__dict__"))


@intrinsic
def _copy_fields(ir: Builder, target: Value, source: Value) -> Value:
    def one(target: Value, source: Value) -> Value:
        if isinstance(target.type, Record):
            raise NeedsIdentity(target.type.cls)
        if ownership.slots(source.type.cls) or not classes.has_dict(source.type.cls):
            ir.refuse(source, "__dict__")
        target.type.membership.read(ir.unit)  # each field that comes into use must be copied
        for name in list(target.type.fields):

            def copy_one(value: Value, name: str = name) -> Value:
                if value.type is not UNSET:
                    store(ir, target, name, value)
                return NOTHING

            ir.split(fetch(ir, source, name), copy_one)
        return NOTHING

    return ir.split(target, lambda a: ir.split(source, lambda b: one(a, b)))


@intrinsic_for(dataclasses.replace)
def _replace(ir: Builder, thing: Value, /, **changes: Value) -> Value:
    def one(thing: Value) -> Value:
        if not dataclasses.is_dataclass(thing.type.cls):
            ir.fail()
        names = [f.name for f in dataclasses.fields(thing.type.cls) if f.init]
        kept = {name: ir.apply(getattr, thing, name) for name in names if name not in changes}
        return ir.apply(thing.type.cls, **kept, **changes)

    return ir.split(thing, one)


@intrinsic
def _replace_fields(ir: Builder, thing: Value, /, **changes: Value) -> Value:
    names = thing.type.cls._fields
    if not changes.keys() <= set(names):
        ir.fail()
    items = dict(zip(names, sequences.all_items(ir, thing), strict=True)) | changes
    return ir.apply(tuple.__new__, thing.type.cls, tuple_of(*items.values()))


@intrinsic_for(copy.copy)
def _copy(ir: Builder, thing: Value, /) -> Value:
    def one(thing: Value) -> Value:
        typ = thing.type
        if typ.cls in (list, dict, np.ndarray):
            return ir.apply(typ.cls.copy, thing)
        if isinstance(
            own := ir.program.class_attribute(typ.cls or float, "__copy__"), FunctionType
        ):
            return ir.apply(own, thing)
        if not isinstance(typ, Layout) or not classes.is_plain(typ.cls):
            return thing if typ.words else ir.refuse(thing, "__copy__")
        if typ.cls not in ir.heap.marks:
            raise NeedsIdentity(typ.cls)
        # Each field that comes into use anywhere must be copied.
        typ.membership.read(ir.unit)
        made = memory.new_object(ir, typ)
        for name in list(typ.fields):
            memory.set_field(ir, made, name, fetch(ir, thing, name))
        return made

    return ir.split(thing, one)
