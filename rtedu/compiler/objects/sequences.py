"""Tuples and lists. One whose length is fixed is a record, until something changes it."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rtedu.compiler.fallback import Need
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import (
    INTRINSICS,
    Builder,
    intrinsic,
    intrinsic_for,
    stands_for,
)
from rtedu.compiler.objects import scratch
from rtedu.compiler.objects.numbers import as_word, is_number
from rtedu.compiler.types import classes
from rtedu.compiler.types.heap import MOST_ITEMS
from rtedu.compiler.types.lattice import Array, Record, Shape, Unfinished
from rtedu.compiler.types.layouts import LENGTH, Layout
from rtedu.compiler.types.tables import same
from rtedu.compiler.types.values import (
    NOTHING,
    Value,
    boolean,
    indexed,
    itself,
    record,
    whole,
)

LARGEST = 64  # words in a record, and items in a tuple that is one


def is_sequence(value: Value) -> bool:
    typ = value.type
    return isinstance(typ, Record | Layout) and (typ.cls is list or issubclass(typ.cls, tuple))


def unwrapped(ir: Builder, value: Value) -> Value:
    """For a subclass of list, the list that holds its items. Other values stay as they are."""

    def one(value: Value) -> Value:
        if not classes.is_list_subclass(value.type.cls):
            return value
        holder = ir.fields if isinstance(value.type, Unfinished) else value
        return ir.split(holder, lambda each: memory.get_field(ir, each, classes.LIST))

    return ir.split(value, one)


def static_items(ir: Builder, value: Value) -> Sequence[Value] | None:
    """The items, if their number is known now."""
    typ = value.type
    if isinstance(typ, Array) and typ.rank == 1 and typ.triple:
        return [ir.apply(operator.getitem, value, index) for index in range(3)]
    if not is_sequence(value) or getattr(typ, "sequence", False):
        return None
    return [_item(ir, value, index) for index in value.shape.names]


def _item(ir: Builder, items: Value, index: int) -> Value:
    get = scratch.get_field if items.shape.tag is Need.SCRATCH else memory.get_field
    return get(ir, items, index)


def all_items(ir: Builder, value: Value) -> Sequence[Value]:
    items = static_items(ir, value)
    return ir.refuse(value) if items is None else items


def filled(ir: Builder, cls: type, items: Sequence[Value]) -> Value:
    shape = indexed(cls, len(items))
    if cls is not list or (0 < len(items) <= MOST_ITEMS and not ir.heap.needs(Need.ADDRESS, shape)):
        return record(shape, items)
    made = memory.new_sequence(ir, list)
    for item in items:
        ir.apply(list.append, made, item)
    return made


def display(ir: Builder, items: Sequence[Value]) -> Value:
    made = filled(ir, list, items)
    made.display = items
    return made


def position(ir: Builder, index: Value, length: str) -> str:
    """An index that may count from the end, or else an IndexError."""
    word = as_word(ir, index)
    if not (type(index.known) is int and index.known >= 0):
        negative = ir.let(f"icmp slt i64 {word}, 0")
        word = ir.select(negative, "i64", ir.let(f"add i64 {word}, {length}"), word)
    ir.fail_if(ir.let(f"icmp uge i64 {word}, {length}"), raises=IndexError)
    return word


@intrinsic_for(list.__len__, tuple.__len__)
def length(ir: Builder, items: Value, /) -> Value:
    if getattr(items.type, "sequence", False):
        return memory.header(ir, items, LENGTH)
    return whole(len(items.shape.names))


@intrinsic_for(list.__getitem__, tuple.__getitem__)
def _getitem(ir: Builder, items: Value, index: Value, /) -> Value:
    def one(index: Value) -> Value:
        if index.type.cls is slice:
            return _slice(ir, items, index)
        if getattr(items.type, "sequence", False):
            return memory.get_item(ir, items, position(ir, index, length(ir, items).part))
        return at(ir, items, index, partial(_item, ir, items))

    return ir.split(index, one)


def at(ir: Builder, items: Value, index: Value, action: Callable[[int], Value]) -> Value:
    """`action` for one place in a sequence whose length is known now."""
    names = items.shape.names
    if type(index.known) is int:
        inside = -len(names) <= index.known < len(names)
        return action(names[index.known]) if inside else ir.fail(raises=IndexError)
    cases = {name: partial(action, name) for name in names}
    return ir.switch(position(ir, index, str(len(names))), dict(cases))


def _base(value: Value) -> type:
    return list if issubclass(value.type.cls, list) else tuple


def _slice(ir: Builder, items: Value, index: Value) -> Value:
    bounds, known = [field.known for field in index.fields], static_items(ir, items)
    if known is not None and all(type(b) is int or b is None for b in bounds) and bounds[2] != 0:
        return filled(ir, _base(items), list(known)[slice(*bounds)])
    return ir.apply(_sliced, _base(items), items, index)


def _sliced(cls: type, items: Any, index: slice) -> Any:
    made = empty(cls)
    for place in span(index, len(items)):
        list.append(made, items[place])
    return made


def span(index: slice, count: int) -> range:
    """`range(count)[index]`."""
    start, stop, step = index.start, index.stop, 1 if index.step is None else index.step
    low, high = (0, count) if step > 0 else (-1, count - 1)
    first, last = (low, high) if step > 0 else (high, low)
    if start is not None:
        first = max(start + count, low) if operator.index(start) < 0 else min(start, high)
    if stop is not None:
        last = max(stop + count, low) if operator.index(stop) < 0 else min(stop, high)
    return range(first, last, step)


@intrinsic_for(slice)
def _new_slice(ir: Builder, *bounds: Value) -> Value:
    fields = [NOTHING, *bounds, NOTHING] if len(bounds) == 1 else [*bounds, NOTHING][:3]
    return record(Shape(slice, ("start", "stop", "step")), fields)


_cls: Any
for _place, _name in enumerate(("start", "stop", "step")):
    for _cls in slice, range:
        INTRINSICS[vars(_cls)[_name]] = lambda ir, thing, place=_place: thing.fields[place]


@intrinsic
def empty(ir: Builder, cls: Value) -> Value:
    return memory.new_sequence(ir, cls.known)


@stands_for(list.index, tuple.index)
def _index(items: Any, wanted: Any, /) -> int:
    for place, item in enumerate(items):
        if same(item, wanted):
            return place
    raise ValueError


@stands_for(list.count, tuple.count)
def _count(items: Any, wanted: Any, /) -> int:
    return sum(same(item, wanted) for item in items)


@intrinsic_for(list.__contains__, tuple.__contains__)
def _contains(ir: Builder, items: Value, wanted: Value, /) -> Value:
    known = static_items(ir, items)
    if known is None:
        return ir.apply(search, items, wanted)

    def from_here(rest: Sequence[Value]) -> Value:
        if not rest:
            return boolean(False)
        found = ir.apply(same, rest[0], wanted).part
        return ir.choose(found, lambda: boolean(True), lambda: from_here(rest[1:]))

    return from_here(known)


def search(items: Any, wanted: Any) -> bool:
    for item in items:
        if same(item, wanted):
            return True
    return False


def collected(cls: type, items: Any) -> Any:
    made = empty(cls)
    for item in items:
        list.append(made, item)
    return made


def joined(first: Any, second: Any, cls: type = list) -> Any:
    made = empty(cls)
    for item in first:
        list.append(made, item)
    for item in second:
        list.append(made, item)
    return made


@intrinsic_for(list.__add__, tuple.__add__)
def _add(ir: Builder, a: Value, b: Value, /) -> Value:
    if not is_sequence(b) or _base(a) is not _base(b):
        return itself(NotImplemented)
    first, second = static_items(ir, a), static_items(ir, b)
    if first is None or second is None or len(first) + len(second) > 4:  # A loop may grow it.
        return ir.apply(joined, a, b, _base(a))
    return filled(ir, _base(a), [*first, *second])


@intrinsic_for(list.__mul__, tuple.__mul__, list.__rmul__, tuple.__rmul__)
def _repeat(ir: Builder, items: Value, count: Value, /) -> Value:
    if not is_number(count):
        return itself(NotImplemented)
    known = static_items(ir, items)
    if known is not None and type(count.known) is int and len(known) * count.known <= 4:
        return filled(ir, _base(items), list(known) * count.known)
    return ir.apply(_repeated, _base(items), items, count)


def _repeated(cls: type, items: Any, count: int) -> Any:
    made = empty(cls)
    for _ in range(count):
        for item in items:
            list.append(made, item)
    return made


def _compare(function: Any, ir: Builder, a: Value, b: Value, /) -> Value:
    if not is_sequence(b) or _base(a) is not _base(b):
        return itself(NotImplemented)
    first, second = static_items(ir, a), static_items(ir, b)
    if first is None or second is None:
        return ir.apply(_compare_in_turn, function, a, b)

    def from_here(place: int) -> Value:
        if place == min(len(first), len(second)):
            return boolean(function(len(first), len(second)))
        pair = first[place], second[place]
        decide = partial(ir.apply, _decide, function, *pair)
        return ir.choose(ir.apply(same, *pair).part, lambda: from_here(place + 1), decide)

    return from_here(0)


def _compare_in_turn(function: Any, first: Any, second: Any) -> Any:
    for a, b in zip(first, second):  # noqa: B905
        if not same(a, b):
            return _decide(function, a, b)
    return function(len(first), len(second))


def _decide(function: Any, a: Any, b: Any) -> Any:
    if function is operator.eq or function is operator.ne:
        return function is operator.ne
    return function(a, b)


for _name in "lt", "le", "eq", "ne", "gt", "ge":
    for _cls in list, tuple:
        INTRINSICS[getattr(_cls, f"__{_name}__")] = partial(_compare, getattr(operator, _name))
