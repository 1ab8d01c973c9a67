"""NumPy arrays: how one is held, and making them."""

import operator
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Cause
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import Builder, flags, intrinsic, intrinsic_for, stands_for
from rtedu.compiler.objects import numbers, sequences
from rtedu.compiler.objects.numbers import as_double, as_word, is_number
from rtedu.compiler.types.lattice import BIG, INT, SCALAR_TYPES, Array, Boolean, Narrow
from rtedu.compiler.types.values import NOTHING, Value, itself, tuple_of, whole

REAL = float, np.floating


def _stored(item: type) -> str:
    """LLVM's type for an element."""
    floats: dict[type, str] = {np.float64: "double", np.float32: "float"}
    return floats.get(item) or f"i{8 * np.dtype(item).itemsize}"


def lengths(array: Value) -> list[Value]:
    found = [Value(INT, [part]) for part in array.parts[2:]]
    return [*found[:-1], whole(3)] if array.array.triple else found


def product(ir: Builder, counts: Sequence[Value]) -> Value:
    def times(a: Value, b: Value) -> Value:
        folded = numbers.fold(ir, operator.mul, a, b)
        return folded or Value(INT, [ir.let(f"mul i64 {a.part}, {b.part}")])

    return reduce(times, counts, whole(1))


def array_at(item: type, address: str, flag: str, shape: Sequence[Value]) -> Value:
    typ = Array(item, len(shape), bool(shape) and shape[-1].known == 3)
    return Value(typ, [address, flag, *(count.part for count in shape)])


def _new(ir: Builder, item: type, shape: Sequence[Value]) -> Value:
    for count in shape:
        if not (type(count.known) is int and 0 <= count.known < 2**15):
            ir.fail_if(ir.let(f"icmp ugt i64 {count.part}, {2 ** (60 // len(shape)) // 8}"))
    size = ir.let(f"mul i64 {product(ir, shape).part}, {np.dtype(item).itemsize}")
    size = ir.let(f"and i64 {ir.let(f'add i64 {size}, 15')}, -8")
    ir.store(whole(1), flag := memory.allocate(ir, size), 0, memory.region(ir, "writable"))
    return array_at(item, ir.let(f"getelementptr i64, ptr {flag}, i64 1"), flag, shape)


def address_of(ir: Builder, array: Value, offset: str) -> str:
    return ir.let(f"getelementptr {_stored(array.array.item)}, ptr {array.part}, i64 {offset}")


def read(ir: Builder, array: Value, offset: str) -> Value:
    item = array.array.item
    stored, typ = _stored(item), SCALAR_TYPES[item]
    word = ir.let(f"load {stored}, ptr {address_of(ir, array, offset)}{memory.region(ir, stored)}")
    if isinstance(typ, Boolean):
        word = ir.let(f"icmp ne i8 {word}, 0")
    elif item is np.float32:
        word = ir.let(f"fpext float {word} to double")
    elif isinstance(typ, Narrow) and item is not np.uint64:
        word = ir.let(f"{'sext' if np.iinfo(item).min else 'zext'} {stored} {word} to i64")
    return Value(typ, [word])


def write(ir: Builder, array: Value, offset: str, value: Value) -> None:
    item, stored = array.array.item, _stored(array.array.item)
    if item is np.bool_:
        word = ir.let(f"zext i1 {ir.apply(bool, value).part} to i8")
    elif issubclass(item, np.floating):
        word = as_double(ir, value)
        word = ir.let(f"fptrunc double {word} to float") if item is np.float32 else word
    elif item is np.uint64:
        word = ir.apply(np.uint64, value).part
    else:
        word = as_word(ir, ir.split(value, partial(numbers.rounded, ir, how="trunc")))
        if item is not np.int64:
            ir.fail_if(ir.let(f"icmp ne i64 {numbers.wrapped(ir, word, item).part}, {word}"))
            word = ir.let(f"trunc i64 {word} to {stored}")
    ir.do(f"store {stored} {word}, ptr {address_of(ir, array, offset)}{memory.region(ir, stored)}")


@intrinsic_for(vars(np.ndarray)["shape"])
def _shape(ir: Builder, array: Value, /) -> Value:
    return tuple_of(*lengths(array))


intrinsic_for(vars(np.ndarray)["ndim"])(lambda ir, array: whole(array.array.rank))
intrinsic_for(vars(np.ndarray)["size"])(lambda ir, array: product(ir, lengths(array)))
intrinsic_for(np.ndarray.__len__)(
    lambda ir, array: lengths(array)[0] if array.array.rank else ir.fail()
)


@intrinsic_for(np.ndarray.ravel)
def flat(ir: Builder, array: Value, /) -> Value:
    def one(array: Value) -> Value:
        return array_at(array.array.item, array.part, array.parts[1], [product(ir, lengths(array))])

    return ir.split(array, one)


def item_type(ir: Builder, dtype: Value) -> type:
    try:
        item = np.dtype(dtype.known).type
    except TypeError:
        ir.fail(Cause.CALL, "dtype")
    return item if item in SCALAR_TYPES else ir.fail(Cause.CALL, item.__name__)


def _common(ir: Builder, examples: Sequence[Value], dtype: Value, make: Any) -> Value:
    """`make(item)`, with the element type that NumPy chooses for such numbers."""
    if dtype.known is not None:
        return make(item_type(ir, dtype))
    for example in examples:
        if not is_number(example):
            ir.refuse(example)
        if example.type is BIG:  # NumPy chooses another type if it does not fit.
            as_word(ir, example)
    real = reduce(ir.either, (flags(e)[0] for e in examples), "false")
    whole_types = [e.type.cls if isinstance(e.type, Boolean | Narrow) else int for e in examples]
    otherwise = np.result_type(*whole_types).type if examples else np.float64
    return ir.choose(
        real,
        partial(make, np.float32 if otherwise is np.float32 else np.float64),
        partial(make, otherwise),
    )


@intrinsic
def empty_for(ir: Builder, shape: Value, example: Value, dtype: Value) -> Value:
    """An array that can hold `example`, unless `dtype` says what it holds."""

    def one(shape: Value, example: Value) -> Value:
        counts = [shape] if is_number(shape) else sequences.all_items(ir, shape)
        counts = [c if c.type is INT else Value(INT, [as_word(ir, c)]) for c in counts]
        if not counts:
            ir.refuse(shape)
        return _common(ir, [example], dtype, lambda item: _new(ir, item, counts))

    return ir.split(shape, lambda shape: ir.split(example, partial(one, shape)))


@intrinsic
def like(ir: Builder, array: Value, example: Value, dtype: Value) -> Value:
    return ir.split(array, lambda one: empty_for(ir, _shape(ir, one), example, dtype))


@intrinsic_for(vars(np.ndarray)["dtype"])
def dtype_of(ir: Builder, array: Value, /) -> Value:
    return itself(np.dtype(array.array.item))


def of_numbers(ir: Builder, items: Sequence[Value], dtype: Value) -> Value:
    def make(item: type) -> Value:
        made = _new(ir, item, [whole(len(items))])
        for place, value in enumerate(items):
            write(ir, made, str(place), value)
        return made

    for place, value in enumerate(items):
        if len(value.type.options) > 1:
            before, after = items[:place], items[place + 1 :]
            return ir.split(value, lambda one: of_numbers(ir, [*before, one, *after], dtype))  # noqa: B023
    return _common(ir, items, dtype, make)


@intrinsic_for(np.array)
def _np_array(ir: Builder, thing: Value, /, dtype: Value = NOTHING) -> Value:
    def one(thing: Value) -> Value:
        if isinstance(thing.type, Array):
            return ir.apply(np.ndarray.astype, thing, dtype if dtype.known else dtype_of(ir, thing))
        if not sequences.is_sequence(thing):
            if is_number(thing):
                return ir.split(
                    of_numbers(ir, [thing], dtype),
                    lambda a: array_at(a.array.item, a.part, a.parts[1], []),
                )
            if not hasattr(thing.type.cls, "__array__"):
                ir.fail(Cause.CALL, "array")
            return ir.apply(np.array, ir.apply(ir.apply(getattr, thing, "__array__")), dtype)
        items = sequences.static_items(ir, thing)
        if items is not None and all(is_number(Value(o)) for x in items for o in x.type.options):
            return of_numbers(ir, items, dtype)
        return ir.apply(_gathered, thing, dtype)

    return ir.split(sequences.unwrapped(ir, thing), one)


@intrinsic_for(np.asarray, np.asanyarray)
def _asarray(ir: Builder, thing: Value, /, dtype: Value = NOTHING) -> Value:
    def one(thing: Value) -> Value:
        same = isinstance(thing.type, Array) and (
            dtype.known is None or item_type(ir, dtype) is thing.array.item
        )
        return thing if same else _np_array(ir, thing, dtype)

    return ir.split(thing, one)


def _gathered(items: Any, dtype: Any) -> Any:
    first = operand(items[0])
    widest = _first(first)
    for item in items:
        widest = np.array((widest, _first(operand(item))))[0]
    made = empty_for(_with_first(len(items), first), widest, dtype)
    for place, item in enumerate(items):
        if np.shape(item) != np.shape(first):
            raise ValueError
        made[place] = item
    return made


def rows_like(first: Any, count: int) -> Any:
    """An array for `count` numbers or rows such as `first`."""
    return empty_for(_with_first(count, first), _first(first), None)


@intrinsic
def _with_first(ir: Builder, count: Value, row: Value) -> Value:
    return ir.split(
        row, lambda r: tuple_of(count, *(lengths(r) if r.type.cls is np.ndarray else ()))
    )


def _first(row: Any) -> Any:
    return row.ravel()[0] if isinstance(row, np.ndarray) else row


@stands_for(np.ndarray.astype)
def _astype(array: Any, dtype: Any) -> Any:
    made = like(array, 0, dtype)
    given, target = array.ravel(), made.ravel()
    for place in range(len(given)):
        target[place] = given[place]
    return made


@stands_for(np.ndarray.copy, np.copy)
def _copy(array: Any, /) -> Any:
    return np.array(array)


@intrinsic
def _has_axes(ir: Builder, array: Value) -> Value:
    return ir.is_among(
        array, [option for option in array.type.options if getattr(option, "rank", 0)]
    )


def operand(thing: Any) -> Any:
    if isinstance(thing, int | float | np.generic):
        return thing
    array = np.asarray(thing)
    return array if _has_axes(array) else array.ravel()[0]
