"""The methods that change a list, and sorting."""

from functools import partial
from typing import Any

from rtedu.compiler.fallback import Cause, Mark, Need, Restart
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import (
    MOST_COPIES,
    Builder,
    intrinsic,
    intrinsic_for,
    out_of_line,
    stands_for,
)
from rtedu.compiler.objects import scratch
from rtedu.compiler.objects.numbers import as_word
from rtedu.compiler.objects.sequences import at, collected, length, position, span
from rtedu.compiler.types.heap import may_be_scratch
from rtedu.compiler.types.lattice import INT, Record
from rtedu.compiler.types.layouts import LENGTH
from rtedu.compiler.types.values import (
    NOTHING,
    Value,
)


def _own(ir: Builder, items: Value) -> Value:
    """`items`, which is about to be changed."""
    if isinstance(items.type, Record):
        raise Restart(Need.ADDRESS, items.shape)
    if not items.layout.sequence:  # a row from outside
        ir.fail(Cause.CHANGE, "list")
    memory.require_own(ir, items)
    return items


@intrinsic_for(list.append)
def _append(ir: Builder, items: Value, item: Value, /) -> Value:
    def one(items: Value) -> Value:
        memory.append(ir, _own(ir, items), item)
        return NOTHING

    ir.appends += 1
    return ir.split(items, one) if ir.appends <= MOST_COPIES else ir.apply(_push, items, item)


@out_of_line
def _push(items: Any, item: Any) -> None:
    items.append(item)


@intrinsic_for(list.__setitem__)
def _setitem(ir: Builder, items: Value, index: Value, item: Value, /) -> Value:
    if index.type.cls is slice:
        return ir.apply(_assign_slice, items, index, item)
    if items.shape.tag is Need.SCRATCH:
        return at(ir, items, index, lambda place: scratch.set_field(ir, items, place, item))
    if getattr(items.type, "sequence", False) and len(items.layout.instances) == 1:
        [original] = items.layout.instances.values()
        if may_be_scratch(original, items.shape.tag):  # as in rays[0] += 1
            fail = partial(ir.fail, Cause.CHANGE, "list", remedy=Mark(Need.SCRATCH, id(original)))
            ir.choose(memory.is_shared(ir, items), fail, lambda: NOTHING)
    memory.set_item(ir, _own(ir, items), position(ir, index, length(ir, items).part), item)
    return NOTHING


def _assign_slice(items: Any, index: slice, new: Any) -> None:
    places, new = span(index, len(items)), list(new)
    if places.step == 1:
        rest = items[max(places.start, places.stop) :]
        _shorten(items, places.start)
        items.extend(new)
        return items.extend(rest)
    for place, item in zip(places, new, strict=True):
        items[place] = item


@intrinsic
def _shorten(ir: Builder, items: Value, count: Value) -> Value:
    def one(items: Value) -> Value:
        memory.set_header(ir, _own(ir, items), LENGTH, Value(INT, [as_word(ir, count)]))
        return NOTHING

    return ir.split(items, one)


@stands_for(list.pop)
def _pop(items: Any, index: int = -1, /) -> Any:
    item, last = items[index], len(items) - 1
    for place in range(index + last + 1 if index < 0 else index, last):
        items[place] = items[place + 1]
    _shorten(items, last)
    return item


@stands_for(list.__delitem__)
def _delete(items: Any, index: Any, /) -> None:
    _assign_slice(items, index, ()) if isinstance(index, slice) else _pop(items, index)


@stands_for(list.clear)
def _clear(items: Any, /) -> None:
    _shorten(items, 0)


@stands_for(list.__init__)
def _initialise(items: Any, given: Any = (), /) -> None:
    _shorten(items, 0)
    for item in given:
        items.append(item)


@stands_for(list.insert)
def _insert(items: Any, index: int, item: Any, /) -> None:
    items.append(item)
    first = span(slice(index, None), len(items) - 1).start
    for place in range(len(items) - 1, first, -1):
        items[place] = items[place - 1]
    items[first] = item


@stands_for(list.extend)
def _extend(items: Any, more: Any, /) -> None:
    for item in list(more):
        items.append(item)


@stands_for(list.__iadd__)
def _extended(items: Any, more: Any, /) -> Any:
    if not isinstance(more, list | tuple) and hasattr(more, "__radd__"):
        return NotImplemented
    list.extend(items, more)
    return items


@stands_for(list.reverse)
def _reverse(items: Any, /) -> None:
    for place in range(len(items) // 2):
        items[place], items[~place] = items[~place], items[place]


@stands_for(list.remove)
def _remove(items: Any, wanted: Any, /) -> None:
    items.pop(items.index(wanted))


@stands_for(list.copy)
def _copy(items: Any, /) -> Any:
    return list(items)


@stands_for(list.sort)
def _sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    """An insertion sort, which is stable, and quick for the few items of one ray."""
    keys = [item if key is None else key(item) for item in items]
    for end in range(len(keys)):
        item, moving, place = items[end], keys[end], end
        if isinstance(moving, float) and moving != moving:
            raise ValueError  # where NaN ends up depends on the algorithm
        while place and (keys[place - 1] < moving if reverse else moving < keys[place - 1]):
            items[place], keys[place] = items[place - 1], keys[place - 1]
            place -= 1
        items[place], keys[place] = item, moving


@stands_for(sorted)
def _sorted(items: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    made = collected(list, items)
    made.sort(key=key, reverse=reverse)
    return made
