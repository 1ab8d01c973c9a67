"""The built-in iterators, and `range`.

An iterator that goes straight into a loop is a cursor. Any other must remember its place between
uses, and so is wrapped in a generator.
"""

import itertools
import operator
from functools import partial
from types import FunctionType
from typing import Any

from rtedu.compiler.fallback import Cause
from rtedu.compiler.frontend.flow import Paused
from rtedu.compiler.ir.builder import INTRINSICS, STAND_INS, Builder, intrinsic_for, stands_for
from rtedu.compiler.objects import sequences
from rtedu.compiler.objects.calls import special
from rtedu.compiler.objects.iteration import (
    Indexing,
    Numbering,
    Zipping,
    count_of,
    start,
    step,
    underlying,
)
from rtedu.compiler.objects.numbers import as_word
from rtedu.compiler.types.lattice import INT, NONE, Shape
from rtedu.compiler.types.values import MISSING, Value, record, tuple_of, whole


def _remembering(cursor: Any) -> Any:
    for item in cursor:  # noqa: UP028
        yield item


def _iterator(function: Any) -> Any:
    """Register a maker of a cursor, whose place is remembered unless a loop takes it at once."""

    def register(make: Any) -> Any:
        def handler(ir: Builder, /, *args: Value, **keywords: Value) -> Value:
            fresh, cursor = ir.fresh, make(ir, *args, **keywords)
            return cursor if fresh else ir.apply(_remembering, cursor)

        INTRINSICS[function] = handler
        return make

    return register


@intrinsic_for(iter)
def _iter(ir: Builder, thing: Value, /) -> Value:
    fresh, thing = ir.fresh, underlying(ir, thing)
    if fresh or all(option.cls is Paused for option in thing.type.options):
        return thing
    return ir.apply(_remembering, thing)


@_iterator(zip)
def _zip(ir: Builder, /, *things: Value, strict: Value | bool = False) -> Value:
    cursor: Any = None if things else start(ir, tuple_of())
    for thing in things:
        cursor = ir.apply(Zipping, cursor, start(ir, thing), strict)
    return cursor


@_iterator(enumerate)
def _enumerate(ir: Builder, iterable: Value, start: Value | int = 0) -> Value:
    return ir.apply(_enumerating, iterable, ir.apply(operator.index, start))


def _enumerating(items: Any, first: int) -> Any:
    return Numbering(start(items), first)


@_iterator(reversed)
def _reversed(ir: Builder, items: Value, /) -> Value:
    def one(items: Value) -> Value:
        if items.type.cls is dict or isinstance(special(ir, items, "__reversed__"), FunctionType):
            ir.refuse(items, "__reversed__")
        return ir.apply(Indexing, items, ir.apply(operator.sub, count_of(ir, items), 1), -1)

    return ir.split(items, one)


@stands_for(map)
def _map(function: Any, /, *things: Any) -> Any:
    return (function(*items) for items in zip(*things))  # noqa: B905


@stands_for(filter)
def _filter(function: Any, items: Any, /) -> Any:
    return (item for item in items if (item if function is None else function(item)))


@stands_for(itertools.chain)
def _chain(*things: Any) -> Any:
    return (item for items in things for item in items)


@stands_for(itertools.count)
def _count_on(start: Any = 0, step: Any = 1) -> Any:
    while True:
        yield start
        start += step


@stands_for(itertools.accumulate)
def _accumulate(iterable: Any, func: Any = operator.add) -> Any:
    total = None
    for place, item in enumerate(iterable):
        yield (total := func(total, item) if place else item)


STAND_INS[itertools.starmap] = lambda function, rows: (function(*row) for row in rows)
STAND_INS[itertools.repeat] = lambda item, times=2**62: (item for _ in range(times))
STAND_INS[itertools.islice] = lambda items, stop: (x for _, x in zip(range(stop), items))  # noqa: B905


@intrinsic_for(itertools.product)
def _product(ir: Builder, /, *things: Value, repeat: Value | None = None) -> Value:
    count = repeat.known if repeat else 1
    if type(count) is not int or count * len(things) > 8:
        ir.fail(Cause.CALL, "product")
    rows = tuple_of(tuple_of())
    for items in [ir.apply(tuple, thing) for thing in things] * count:
        rows = ir.apply(_lengthened, rows, items)
    return rows


def _lengthened(rows: Any, items: Any) -> Any:
    return ((*row, item) for row in rows for item in items)


@intrinsic_for(next)
def _next(ir: Builder, iterator: Value, default: Value = MISSING, /) -> Value:
    if any(option.cls is not Paused for option in iterator.type.options):
        ir.refuse(iterator, "__next__")

    def one(result: Value) -> Value:
        if result.type is not NONE:
            return result.fields[0]
        return ir.fail() if default is MISSING else default

    return ir.split(step(ir, iterator), one)


def _collect(cls: type, ir: Builder, things: Value | None = None, /) -> Value:
    def one(thing: Value) -> Value:
        if (items := sequences.static_items(ir, thing)) is not None:
            return sequences.filled(ir, cls, items)
        return ir.apply(sequences.collected, cls, thing)

    return ir.split(underlying(ir, things or tuple_of()), one)


INTRINSICS[list], INTRINSICS[tuple] = partial(_collect, list), partial(_collect, tuple)


@intrinsic_for(range)
def _range(ir: Builder, first: Value, /, *rest: Value) -> Value:
    bounds = [whole(0), first] if not rest else [first, *rest]
    bounds = [Value(INT, [as_word(ir, bound)]) for bound in (*bounds, whole(1))[:3]]
    ir.fail_if(ir.let(f"icmp eq i64 {bounds[2].part}, 0") if len(rest) == 2 else "false")
    return record(Shape(range, ("start", "stop", "step")), bounds) if len(rest) < 3 else ir.fail()


@stands_for(range.__len__)
def _range_length(span: range, /) -> int:
    return max(0, -((span.start - span.stop) // span.step))


@stands_for(range.__getitem__)
def _range_item(span: range, index: int, /) -> int:
    if not -len(span) <= operator.index(index) < len(span):
        raise IndexError
    return span.start + span.step * int(index + len(span) if index < 0 else index)
