"""Elements, rows and transposes of NumPy arrays."""

from functools import partial
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Cause
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import STAND_INS, Builder, intrinsic, intrinsic_for, stands_for
from rtedu.compiler.library.ndarray.arrays import (
    address_of,
    array_at,
    dtype_of,
    empty_for,
    lengths,
    operand,
    product,
    read,
    write,
)
from rtedu.compiler.objects import sequences
from rtedu.compiler.objects.numbers import as_word, is_number
from rtedu.compiler.types.lattice import INT, Boolean, Narrow, Number
from rtedu.compiler.types.values import NOTHING, Value, tuple_of, whole


@intrinsic_for(np.ndarray.__getitem__)
def _getitem(ir: Builder, array: Value, index: Value, /) -> Value:
    def one(index: Value) -> Value:
        if index.type.cls is list or getattr(index.type, "rank", 0) == 1:
            return ir.apply(_picked, array, index)
        if _is_strided(index):
            made = ir.apply(_strided, array, *index.fields)
            for each in array, made:  # NumPy gives a view.
                ir.split(each, lambda one: memory.freeze(ir, one))
            return made
        return _select(ir, array, index, element=True)

    return ir.split(index, one)


def _is_strided(index: Value) -> bool:
    """Whether it is a slice of rows and then an index or a slice, as in `matrix[:3, 3]`."""
    pair = index.type.cls is tuple and index.type.depth > 0 and len(index.fields) == 2
    return pair and index.fields[0].type.cls is slice and index.fields[1].type.cls in (int, slice)


def _strided(array: Any, rows: slice, within: Any) -> Any:
    return np.array([row[within] for row in array[rows]])


def _picked(array: Any, indices: Any) -> Any:
    return np.array([array[index] for index in _places(array, indices)], array.dtype)


def _places(array: Any, indices: Any) -> Any:
    """What a list or an array of indices, or a mask, picks along the first axis."""
    if not isinstance(indices[0], bool | np.bool_):
        return indices
    return [place for place, on in zip(range(len(array)), indices, strict=True) if on]


def _assign_picked(array: Any, indices: Any, value: float) -> None:
    for place in list(_places(array, indices)):
        array[place] = value


def _select(ir: Builder, array: Value, index: Value, element: bool) -> Value:
    """An element, or a view. With `element` false, even one element is a view of it."""
    indices = [index] if index.type.cls is not tuple else list(sequences.all_items(ir, index))
    while indices and indices[-1].type.cls is slice and not indices[-1].type.words:
        if len(indices) > array.array.rank:
            ir.fail()
        indices.pop()
    shape, offset = lengths(array), "0"
    if len(indices) > len(shape):
        ir.fail()
    for place, each in enumerate(indices, 1):
        count = shape.pop(0)
        stride = product(ir, shape).part
        if each.type.cls is slice and place == len(indices) and each.fields[2].known is None:
            span = ir.apply(sequences.span, each, count)
            word = as_word(ir, span.fields[0])
            three = each.fields[0].known in (None, 0) and each.fields[1].known == 3
            shape.insert(0, ir.apply(len, span))
            if three and len(shape) == 1:
                ir.fail_if(ir.let(f"icmp ne i64 {shape[0].part}, 3"))
                shape[0] = whole(3)
        elif all(isinstance(o, Number | Narrow) or _is_member(o) for o in each.type.options):
            word = sequences.position(ir, each, count.part)
        else:
            ir.refuse(array, "__getitem__")
        offset = ir.let(f"add i64 {offset}, {ir.let(f'mul i64 {word}, {stride}')}")
    if element and not shape:
        return read(ir, array, offset)
    return array_at(
        array.array.item, address_of(ir, array, offset), array.parts[1], shape or [whole(1)]
    )


def _is_member(typ: Any) -> bool:
    return not isinstance(typ, Boolean) and is_number(Value(typ))


@intrinsic_for(np.ndarray.__setitem__)
def _setitem(ir: Builder, array: Value, index: Value, value: Value, /) -> Value:
    def one(index: Value, value: Value) -> Value:
        if getattr(index.type, "rank", 0) == 1 and is_number(value):
            return ir.apply(_assign_picked, array, index, value)
        view = _select(ir, array, index, element=False)
        ir.fail_if(ir.let(f"icmp eq ptr {array.parts[1]}, null"), Cause.CHANGE, "ndarray")
        flag = ir.load(INT, array.parts[1], 0, memory.region(ir, "writable")).part
        ir.fail_if(ir.let(f"icmp eq i64 {flag}, 0"), Cause.VIEW)
        if view.array.rank == 1 and view.parts[2] == "1" and is_number(value):
            write(ir, view, "0", value)
            return NOTHING
        return ir.apply(_assign, view, value)

    return ir.split(index, lambda index: ir.split(value, partial(one, index)))


def _assign(view: Any, value: Any) -> None:
    given, target = operand(value), view.ravel()
    if isinstance(given, np.ndarray):
        if given.shape != view.shape:
            raise ValueError  # or it is broadcast, which the interpreter sees to
        given = given.copy().ravel()  # it may overlap
    for place in range(len(target)):
        target[place] = given[place] if isinstance(given, np.ndarray) else given


@intrinsic_for(vars(np.ndarray)["T"], np.ndarray.transpose)
def _transposed(ir: Builder, array: Value, /) -> Value:
    """NumPy gives a view. A copy means the same so long as neither is changed."""
    if array.array.rank < 2:
        return array
    made = _turned(ir, array)
    for each in array, made:
        memory.freeze(ir, each)
    return made


STAND_INS[np.transpose] = lambda a: np.asarray(a).T


@intrinsic
def _turned(ir: Builder, array: Value) -> Value:
    def one(array: Value) -> Value:
        if array.array.rank != 2:
            ir.refuse(array, "T")
        made = empty_for(ir, tuple_of(*lengths(array)[::-1]), whole(0), dtype_of(ir, array))
        ir.apply(_transpose, array, made)
        return made

    return ir.split(array, one)


@stands_for(np.column_stack)
def _column_stack(tup: Any) -> Any:
    return _turned(np.array(tup))


def _transpose(given: Any, made: Any) -> None:
    for row in range(len(made)):
        for column in range(len(given)):
            made[row, column] = given[column, row]
