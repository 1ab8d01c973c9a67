"""Applying a function to the matching elements of NumPy arrays."""

import operator
from typing import Any

from rtedu.compiler.ir.builder import Builder, intrinsic
from rtedu.compiler.library.ndarray.arrays import (
    REAL,
    lengths,
    like,
    of_numbers,
    product,
    read,
)
from rtedu.compiler.objects import numbers
from rtedu.compiler.types.lattice import Array
from rtedu.compiler.types.values import NOTHING, Value, tuple_of


@intrinsic
def each(ir: Builder, function: Value, *operands: Value) -> Value:
    """`function` of the matching elements of arrays and numbers."""
    for place, value in enumerate(operands):
        if len(value.type.options) > 1:
            before, after = operands[:place], operands[place + 1 :]
            return ir.split(value, lambda one: each(ir, function, *before, one, *after))  # noqa: B023
    operands = tuple(read(ir, v, "0") if getattr(v.type, "rank", 1) == 0 else v for v in operands)
    arrays = [value for value in operands if isinstance(value.type, Array)]
    if not arrays:
        return ir.apply(function, *operands)
    largest = max(arrays, key=lambda array: (array.array.rank, array.array.triple))
    for array in arrays:  # other ways of broadcasting are left to the interpreter
        for a, b in zip(lengths(array)[::-1], lengths(largest)[::-1], strict=False):
            ir.fail_if(numbers.compare(ir, operator.ne, a, b).part)
    if not (largest.array.triple and largest.array.rank == 1):
        return ir.apply(_each_in_turn, function, largest, tuple_of(*operands))
    rows = [[read(ir, v, k) if isinstance(v.type, Array) else v for v in operands] for k in "012"]
    return of_numbers(ir, [ir.apply(function, *row) for row in rows], NOTHING)


@intrinsic
def _elements(ir: Builder, operands: Value, place: Value) -> Value:
    def element(value: Value) -> Value:
        if not isinstance(value.type, Array):
            return value
        size = product(ir, lengths(value)).part
        ir.fail_if(ir.let(f"icmp eq i64 {size}, 0"))
        repeats = value.array.rank < max(getattr(v.type, "rank", 0) for v in operands.fields)
        return read(ir, value, ir.let(f"urem i64 {place.part}, {size}") if repeats else place.part)

    return tuple_of(*map(element, operands.fields))


def _each_in_turn(function: Any, largest: Any, operands: Any) -> Any:
    made = like(largest, function(*_elements(operands, 0)), None)
    target = made.ravel()
    for place in range(len(target)):
        result = function(*_elements(operands, place))
        if isinstance(result, REAL) != isinstance(target[place], REAL):
            raise TypeError  # the first element was no guide to the rest
        target[place] = result
    return made
