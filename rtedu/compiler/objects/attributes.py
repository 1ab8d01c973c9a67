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
from rtedu.compiler.ir.builder import NATIVES, STAND_INS, Builder, intrinsic, native
from rtedu.compiler.objects import scratch, sequences
from rtedu.compiler.objects.calls import bound
from rtedu.compiler.types import classes
from rtedu.compiler.types.kinds import (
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
    """A name that is not constant is most likely an axis or a channel."""
    if isinstance(name.known, str):
        return action(name.known)
    if name.kind.cls is not str or not name.parts:
        ir.refuse(name)
    cases = {ir.heap.symbol(each): partial(action, each) for each in "xyzrgb"}
    return ir.switch(name.part, dict(cases), lambda: ir.fail(Cause.CALL, "getattr"))


@native(getattr)
def _getattr(ir: Builder, thing: Value, name: Value, default: Value | None = None, /) -> Value:
    def one(thing: Value, name: str) -> Value:
        return _or_else(ir, _find(ir, thing, name), lambda: default or ir.fail())

    return _named(ir, name, lambda name: ir.split(thing, partial(one, name=name)))


@native(hasattr)
def _hasattr(ir: Builder, thing: Value, name: Value, /) -> Value:
    def one(thing: Value, name: str) -> Value:
        found = _find(ir, thing, name, only_ask=True)
        return boolean(ir.is_among(found, [o for o in found.kind.options if o is not UNSET]).part)

    return _named(ir, name, lambda name: ir.split(thing, partial(one, name=name)))


def _or_else(ir: Builder, value: Value, otherwise: Callable[[], Value]) -> Value:
    if UNSET not in value.kind.options:
        return value
    rest = [option for option in value.kind.options if option is not UNSET]
    return ir.choose(ir.is_among(value, [UNSET]).part, otherwise, lambda: value.narrowed(rest))


def _find(ir: Builder, thing: Value, name: str, only_ask: bool = False) -> Value:
    """The attribute, or MISSING."""
    kind = thing.kind
    if issubclass(kind.cls or float, BaseException):
        ir.fail()
    if name == "__dict__" and isinstance(kind, Record | Layout) and classes.is_plain(kind.cls):
        return record(Shape(_Fields, ("owner",)), [thing])
    if kind.cls is _Fields and name not in ("owner", "update"):
        ir.refuse(thing.fields[0], "__dict__")
    if name == "__class__":
        return ir.apply(type, thing)
    if isinstance(kind, Constant) or (thing.known is not UNKNOWN and isinstance(kind, Symbol)):
        return _of_constant(ir, thing, name)
    if isinstance(kind, Symbol) and issubclass(kind.cls, Enum):
        members = {ir.heap.symbol(member): ir.constant(member) for member in kind.cls}
        cases = {code: partial(_of_constant, ir, m, name) for code, m in members.items()}
        return ir.switch(thing.part, dict(cases))
    if isinstance(kind, Number) and kind.cls is None:
        return ir.flavours(thing, lambda one: _find(ir, one, name, only_ask))
    if kind.cls is super:
        after, receiver = thing.fields
        cls = receiver.known if isinstance(receiver.known, type) else receiver.kind.cls
        if after.known not in cls.__mro__:
            ir.fail()
        attribute = ir.program.class_attribute(cls, name, after.known)
        return _through_class(ir, receiver, cls, name, attribute)

    attribute = ir.program.class_attribute(kind.cls, name)
    own = isinstance(kind, Record | Layout | Unfinished) and classes.is_plain(kind.cls)
    if not own:
        if attribute is Unset and (classes.has_dict(kind.cls) and not classes.is_tuple(kind.cls)):
            ir.refuse(thing, name)
        if only_ask and not isinstance(attribute, property):
            return MISSING if attribute is Unset else NOTHING
        return _through_class(ir, thing, kind.cls, name, attribute)
    stored = inspect.ismemberdescriptor(attribute) or classes.is_read_beforehand(attribute)
    if hasattr(type(attribute), "__set__") and not stored:
        return _through_class(ir, thing, kind.cls, name, attribute)

    def elsewhere() -> Value:
        if isinstance(attribute, cached_property):
            value = ir.apply(attribute.func, thing)
            store(ir, thing, name, value)
            return value
        if attribute is not Unset and not stored:
            return _through_class(ir, thing, kind.cls, name, attribute)
        fallback = ir.program.class_attribute(kind.cls, "__getattr__")
        return MISSING if fallback is Unset else ir.apply(fallback, thing, name)

    if not (stored or classes.has_dict(kind.cls)):
        return elsewhere()
    holder = ir.fields if isinstance(kind, Unfinished) else thing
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
    if isinstance(attribute, Hashable) and (attribute in NATIVES or attribute in STAND_INS):
        if isinstance(attribute, _GETTERS):
            return ir.apply(attribute, thing)
        return bound(itself(attribute), thing)
    ir.refuse(thing, name)


@native(super)
def _super(ir: Builder, cls: Value, receiver: Value, /) -> Value:
    def one(receiver: Value) -> Value:
        return record(Shape(super, ("class", "self"), receiver.kind.order), [cls, receiver])

    return ir.split(receiver, one) if isinstance(cls.known, type) else ir.refuse(cls)


# Changing


@native(setattr)
def _setattr(ir: Builder, thing: Value, name: Value, value: Value, /) -> Value:
    def one(thing: Value) -> Value:
        custom = ir.program.class_attribute(thing.kind.cls or float, "__setattr__")
        function = custom if isinstance(custom, FunctionType) else object.__setattr__
        if isinstance(thing.kind, Constant) and thing.known is not None:
            ir.fail(Cause.CHANGE, getattr(thing.known, "__name__", ""))
        return ir.apply(function, thing, name, value)

    return ir.split(thing, one)


@native(object.__setattr__)
def _plain_setattr(ir: Builder, thing: Value, name: Value, value: Value, /) -> Value:
    def one(thing: Value, name: str) -> Value:
        cls = thing.kind.cls
        if not (isinstance(thing.kind, Record | Layout | Unfinished) and classes.is_plain(cls)):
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
    if value.kind.unfinished:
        raise NeedsIdentity(("early", value.kind.unfinished))
    if isinstance(thing.kind, Unfinished):
        ir.fields = ir.split(ir.fields, lambda fields: _with_field(fields, name, value))
    elif isinstance(thing.kind, Record):
        raise NeedsIdentity(thing.kind.cls)
    elif (mark := ("scratch", thing.kind.cls, name)) in ir.heap.marks:
        shared = partial(scratch.write, ir, (thing.kind, name), thing, _original(name), value)
        ir.choose(memory.is_shared(ir, thing), shared, lambda: _store_own(ir, thing, name, value))
    else:
        ir.program.offers[subject := f"{thing.kind.cls.__name__}.{name}"] = mark
        ir.fail_if(memory.is_shared(ir, thing), Cause.CHANGE, subject)
        _store_own(ir, thing, name, value)


def _store_own(ir: Builder, thing: Value, name: str, value: Value) -> Value:
    memory.set_field(ir, thing, name, value)
    return NOTHING


def _original(name: str) -> scratch.Original:
    return lambda ir, thing: memory.get_field(ir, thing, name)


def fetch(ir: Builder, thing: Value, name: str) -> Value:
    own = partial(memory.get_field, ir, thing, name)
    if isinstance(thing.kind, Layout) and ("scratch", thing.kind.cls, name) in ir.heap.marks:
        shared = partial(scratch.read, ir, (thing.kind, name), thing, _original(name))
        return ir.choose(memory.is_shared(ir, thing), shared, own)
    return own()


def _with_field(fields: Value, name: str, value: Value) -> Value:
    both = dict(zip(fields.kind.shape.names, fields.fields, strict=True)) | {name: value}
    names = tuple(sorted(both))
    return record(Shape(fields.kind.cls, names), [both[name] for name in names])


@native(validation.set_fields)
def _settle(ir: Builder, thing: Value, /, **values: Value) -> Value:
    for name, value in values.items():
        ir.apply(object.__setattr__, thing, name, value)
    return NOTHING


# Compiled code changes no shape of a scene, except as scratch space.
native(watching.notice)(lambda ir, shape, name: NOTHING)


# Copies


class _Fields:
    """An object's `__dict__`, which is good for one thing: to copy it into another's."""

    __slots__ = ("owner",)
    owner: Any
    __bool__ = __eq__ = __contains__ = __getitem__ = None  # type: ignore[assignment]

    def update(self, other: Any) -> None:
        _copy_fields(self.owner, other.owner)


native(vars)(lambda ir, thing: ir.apply(getattr, thing, "__dict__"))


@intrinsic
def _copy_fields(ir: Builder, target: Value, source: Value) -> Value:
    def one(target: Value, source: Value) -> Value:
        if isinstance(target.kind, Record):
            raise NeedsIdentity(target.kind.cls)
        if ownership.slots(source.kind.cls) or not classes.has_dict(source.kind.cls):
            ir.refuse(source, "__dict__")
        target.kind.membership.read(ir.unit)  # each field that comes into use must be copied
        for name in list(target.kind.fields):

            def copy_one(value: Value, name: str = name) -> Value:
                if value.kind is not UNSET:
                    store(ir, target, name, value)
                return NOTHING

            ir.split(fetch(ir, source, name), copy_one)
        return NOTHING

    return ir.split(target, lambda a: ir.split(source, lambda b: one(a, b)))


@native(dataclasses.replace)
def _replace(ir: Builder, thing: Value, /, **changes: Value) -> Value:
    def one(thing: Value) -> Value:
        if not dataclasses.is_dataclass(thing.kind.cls):
            ir.fail()
        names = [f.name for f in dataclasses.fields(thing.kind.cls) if f.init]
        kept = {name: ir.apply(getattr, thing, name) for name in names if name not in changes}
        return ir.apply(thing.kind.cls, **kept, **changes)

    return ir.split(thing, one)


@intrinsic
def _replace_fields(ir: Builder, thing: Value, /, **changes: Value) -> Value:
    names = thing.kind.cls._fields
    if not changes.keys() <= set(names):
        ir.fail()
    items = dict(zip(names, sequences.all_items(ir, thing), strict=True)) | changes
    return ir.apply(tuple.__new__, thing.kind.cls, tuple_of(*items.values()))


@native(copy.copy)
def _copy(ir: Builder, thing: Value, /) -> Value:
    def one(thing: Value) -> Value:
        kind = thing.kind
        if kind.cls in (list, dict, np.ndarray):
            return ir.apply(kind.cls.copy, thing)
        if isinstance(
            own := ir.program.class_attribute(kind.cls or float, "__copy__"), FunctionType
        ):
            return ir.apply(own, thing)
        if not isinstance(kind, Layout) or not classes.is_plain(kind.cls):
            return thing if kind.types else ir.refuse(thing, "__copy__")
        if kind.cls not in ir.heap.marks:
            raise NeedsIdentity(kind.cls)
        # Each field that comes into use anywhere must be copied.
        kind.membership.read(ir.unit)
        made = memory.new_object(ir, kind)
        for name in list(kind.fields):
            memory.set_field(ir, made, name, fetch(ir, thing, name))
        return made

    return ir.split(thing, one)
