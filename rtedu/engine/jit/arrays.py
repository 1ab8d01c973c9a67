"""NumPy arrays: making them, indexing them, and applying a function to each element."""

import operator
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from rtedu.engine.fallback import Cause
from rtedu.engine.jit import memory, numbers, sequences
from rtedu.engine.jit.builder import Builder, flags, intrinsic, native, stands_for
from rtedu.engine.jit.kinds import INT, SCALAR_KINDS, Array, Boolean, Narrow, Number
from rtedu.engine.jit.numbers import as_double, as_word, is_number
from rtedu.engine.jit.values import NOTHING, Value, itself, tuple_of, whole

REAL = float, np.floating


def _stored(item: type) -> str:
    """LLVM's type for an element."""
    floats: dict[type, str] = {np.float64: "double", np.float32: "float"}
    return floats.get(item) or f"i{8 * np.dtype(item).itemsize}"


def lengths(array: Value) -> list[Value]:
    found = [Value(INT, [part]) for part in array.parts[2:]]
    return [*found[:-1], whole(3)] if array.kind.triple else found


def _product(ir: Builder, counts: Sequence[Value]) -> Value:
    return reduce(partial(numbers.binary, ir, operator.mul), counts, whole(1))


def _array(item: type, address: str, own: str, shape: Sequence[Value]) -> Value:
    kind = Array(item, len(shape), bool(shape) and shape[-1].known == 3)
    return Value(kind, [address, own, *(count.part for count in shape)])


def _new(ir: Builder, item: type, shape: Sequence[Value]) -> Value:
    for count in shape:
        if not (type(count.known) is int and 0 <= count.known < 2**15):
            ir.fail_if(ir.let(f"icmp ugt i64 {count.part}, {2 ** (60 // len(shape)) // 8}"))
    size = ir.let(f"mul i64 {_product(ir, shape).part}, {np.dtype(item).itemsize}")
    size = ir.let(f"and i64 {ir.let(f'add i64 {size}, 7')}, -8")
    return _array(item, memory.allocate(ir, size), "true", shape)


def _address(ir: Builder, array: Value, offset: str) -> str:
    return ir.let(f"getelementptr {_stored(array.kind.item)}, ptr {array.part}, i64 {offset}")


def _read(ir: Builder, array: Value, offset: str) -> Value:
    item = array.kind.item
    stored, kind = _stored(item), SCALAR_KINDS[item]
    word = ir.let(f"load {stored}, ptr {_address(ir, array, offset)}{memory.region(ir, stored)}")
    if isinstance(kind, Boolean):
        word = ir.let(f"icmp ne i8 {word}, 0")
    elif item is np.float32:
        word = ir.let(f"fpext float {word} to double")
    elif isinstance(kind, Narrow):
        word = ir.let(f"{'sext' if np.iinfo(item).min else 'zext'} {stored} {word} to i64")
    return Value(kind, [word])


def _write(ir: Builder, array: Value, offset: str, value: Value) -> None:
    item, stored = array.kind.item, _stored(array.kind.item)
    if item is np.bool_:
        word = ir.let(f"zext i1 {ir.apply(bool, value).part} to i8")
    elif issubclass(item, np.floating):
        word = as_double(ir, value)
        word = ir.let(f"fptrunc double {word} to float") if item is np.float32 else word
    else:
        word = ir.split(value, partial(numbers.rounded, ir, how="trunc")).part
        if item is not np.int64:
            ir.fail_if(ir.let(f"icmp ne i64 {numbers.wrapped(ir, word, item).part}, {word}"))
            word = ir.let(f"trunc i64 {word} to {stored}")
    ir.do(f"store {stored} {word}, ptr {_address(ir, array, offset)}{memory.region(ir, stored)}")


@native(vars(np.ndarray)["shape"])
def _shape(ir: Builder, array: Value, /) -> Value:
    return tuple_of(*lengths(array))


native(vars(np.ndarray)["ndim"])(lambda ir, array: whole(array.kind.rank))
native(vars(np.ndarray)["size"])(lambda ir, array: _product(ir, lengths(array)))
native(np.ndarray.__len__)(lambda ir, array: lengths(array)[0] if array.kind.rank else ir.fail())


@native(np.ndarray.ravel)
def flat(ir: Builder, array: Value, /) -> Value:
    def one(array: Value) -> Value:
        return _array(array.kind.item, array.part, array.parts[1], [_product(ir, lengths(array))])

    return ir.split(array, one)


@native(np.ndarray.__getitem__)
def _getitem(ir: Builder, array: Value, index: Value, /) -> Value:
    def one(index: Value) -> Value:
        if index.kind.cls is list or getattr(index.kind, "rank", 0) == 1:
            return ir.apply(_picked, array, index)
        return _select(ir, array, index, element=True)

    return ir.split(index, one)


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
    indices = [index] if index.kind.cls is not tuple else list(sequences.all_items(ir, index))
    while indices and indices[-1].kind.cls is slice and not indices[-1].kind.types:
        if len(indices) > array.kind.rank:
            ir.fail()
        indices.pop()
    shape, offset = lengths(array), "0"
    if len(indices) > len(shape):
        ir.fail()
    for place, each in enumerate(indices, 1):
        count = shape.pop(0)
        stride = _product(ir, shape).part
        if each.kind.cls is slice and place == len(indices) and each.fields[2].known is None:
            span = ir.apply(sequences.span, each, count)
            word = as_word(ir, span.fields[0])
            three = each.fields[0].known in (None, 0) and each.fields[1].known == 3
            shape.insert(0, ir.apply(len, span))
            if three and len(shape) == 1:
                ir.fail_if(ir.let(f"icmp ne i64 {shape[0].part}, 3"))
                shape[0] = whole(3)
        elif all(isinstance(o, Number | Narrow) or _is_member(o) for o in each.kind.options):
            word = sequences.position(ir, each, count.part)
        else:
            ir.refuse(array, "__getitem__")
        offset = ir.let(f"add i64 {offset}, {ir.let(f'mul i64 {word}, {stride}')}")
    if element and not shape:
        return _read(ir, array, offset)
    return _array(array.kind.item, _address(ir, array, offset), array.parts[1], shape or [whole(1)])


def _is_member(kind: Any) -> bool:
    return not isinstance(kind, Boolean) and is_number(Value(kind))


@native(np.ndarray.__setitem__)
def _setitem(ir: Builder, array: Value, index: Value, value: Value, /) -> Value:
    def one(index: Value, value: Value) -> Value:
        if getattr(index.kind, "rank", 0) == 1 and is_number(value):
            return ir.apply(_assign_picked, array, index, value)
        view = _select(ir, array, index, element=False)
        ir.fail_if(ir.negate(array.parts[1]), Cause.CHANGE, "ndarray")
        if view.kind.rank == 1 and view.parts[2] == "1" and is_number(value):
            _write(ir, view, "0", value)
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


@native(vars(np.ndarray)["T"])
def _transposed(ir: Builder, array: Value, /) -> Value:
    """A copy, which will do for a view if neither can change, or if it is multiplied at once."""
    if array.kind.rank < 2:
        return array
    ir.fail_if("false" if ir.fresh else array.parts[1], Cause.OBJECT, "ndarray.T")
    made = _turned(ir, array)
    return Value(made.kind, [made.part, "false", *made.parts[2:]])


@intrinsic
def _turned(ir: Builder, array: Value) -> Value:
    def one(array: Value) -> Value:
        if array.kind.rank != 2:
            ir.refuse(array, "T")
        made = empty_for(ir, tuple_of(*lengths(array)[::-1]), whole(0), _dtype(ir, array))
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


# Making arrays


def item_type(ir: Builder, dtype: Value) -> type:
    try:
        item = np.dtype(dtype.known).type
    except TypeError:
        ir.fail(Cause.CALL, "dtype")
    return item if item in SCALAR_KINDS else ir.fail(Cause.CALL, item.__name__)


def _common(ir: Builder, examples: Sequence[Value], dtype: Value, make: Any) -> Value:
    """`make(item)`, with the element type that NumPy chooses for such numbers."""
    if dtype.known is not None:
        return make(item_type(ir, dtype))
    for example in examples:
        if not is_number(example):
            ir.refuse(example)
    real = reduce(ir.either, (flags(numbers.as_number(ir, e))[0] for e in examples), "false")
    whole_types = [e.kind.cls if isinstance(e.kind, Boolean | Narrow) else int for e in examples]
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
        counts = [c if c.kind is INT else Value(INT, [as_word(ir, c)]) for c in counts]
        if not counts:
            ir.refuse(shape)
        return _common(ir, [example], dtype, lambda item: _new(ir, item, counts))

    return ir.split(shape, lambda shape: ir.split(example, partial(one, shape)))


@intrinsic
def like(ir: Builder, array: Value, example: Value, dtype: Value) -> Value:
    return ir.split(array, lambda one: empty_for(ir, _shape(ir, one), example, dtype))


@native(vars(np.ndarray)["dtype"])
def _dtype(ir: Builder, array: Value, /) -> Value:
    return itself(np.dtype(array.kind.item))


def _of_numbers(ir: Builder, items: Sequence[Value], dtype: Value) -> Value:
    def make(item: type) -> Value:
        made = _new(ir, item, [whole(len(items))])
        for place, value in enumerate(items):
            _write(ir, made, str(place), value)
        return made

    for place, value in enumerate(items):
        if len(value.kind.options) > 1:
            before, after = items[:place], items[place + 1 :]
            return ir.split(value, lambda one: _of_numbers(ir, [*before, one, *after], dtype))  # noqa: B023
    return _common(ir, items, dtype, make)


@native(np.array)
def _np_array(ir: Builder, thing: Value, /, dtype: Value = NOTHING) -> Value:
    def one(thing: Value) -> Value:
        if isinstance(thing.kind, Array):
            return ir.apply(np.ndarray.astype, thing, dtype if dtype.known else _dtype(ir, thing))
        if not sequences.is_sequence(thing):
            if is_number(thing):
                return ir.split(
                    _of_numbers(ir, [thing], dtype),
                    lambda a: _array(a.kind.item, a.part, "true", []),
                )
            if not hasattr(thing.kind.cls, "__array__"):
                ir.fail(Cause.CALL, "array")
            return ir.apply(np.array, ir.apply(ir.apply(getattr, thing, "__array__")), dtype)
        items = sequences.static_items(ir, thing)
        if items is not None and all(is_number(Value(o)) for x in items for o in x.kind.options):
            return _of_numbers(ir, items, dtype)
        return ir.apply(_gathered, thing, dtype)

    return ir.split(thing, one)


@native(np.asarray)
def _asarray(ir: Builder, thing: Value, /, dtype: Value = NOTHING) -> Value:
    def one(thing: Value) -> Value:
        same = isinstance(thing.kind, Array) and (
            dtype.known is None or item_type(ir, dtype) is thing.kind.item
        )
        return thing if same else _np_array(ir, thing, dtype)

    return ir.split(thing, one)


def _gathered(items: Any, dtype: Any) -> Any:
    first = operand(items[0])
    widest = _first(first)
    for item in items:
        example = _first(operand(item))
        if isinstance(example, REAL) or isinstance(widest, bool | np.bool_):
            widest = example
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
        row, lambda r: tuple_of(count, *(lengths(r) if r.kind.cls is np.ndarray else ()))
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


# Element by element


@intrinsic
def _has_axes(ir: Builder, array: Value) -> Value:
    return ir.is_among(array, [option for option in array.kind.options if option.rank])


def operand(thing: Any) -> Any:
    if isinstance(thing, int | float | np.generic):
        return thing
    array = np.asarray(thing)
    return array if _has_axes(array) else array.ravel()[0]


@intrinsic
def each(ir: Builder, function: Value, *operands: Value) -> Value:
    """`function` of the matching elements of arrays and numbers."""
    for place, value in enumerate(operands):
        if len(value.kind.options) > 1:
            before, after = operands[:place], operands[place + 1 :]
            return ir.split(value, lambda one: each(ir, function, *before, one, *after))  # noqa: B023
    operands = tuple(_read(ir, v, "0") if getattr(v.kind, "rank", 1) == 0 else v for v in operands)
    arrays = [value for value in operands if isinstance(value.kind, Array)]
    if not arrays:
        return ir.apply(function, *operands)
    largest = max(arrays, key=lambda array: (array.kind.rank, array.kind.triple))
    for array in arrays:  # other ways of broadcasting are left to the interpreter
        for a, b in zip(lengths(array)[::-1], lengths(largest)[::-1], strict=False):
            ir.fail_if(numbers.compare(ir, operator.ne, a, b).part)
    if not (largest.kind.triple and largest.kind.rank == 1):
        return ir.apply(_each_in_turn, function, largest, tuple_of(*operands))
    rows = [[_read(ir, v, k) if isinstance(v.kind, Array) else v for v in operands] for k in "012"]
    return _of_numbers(ir, [ir.apply(function, *row) for row in rows], NOTHING)


@intrinsic
def _elements(ir: Builder, operands: Value, place: Value) -> Value:
    def element(value: Value) -> Value:
        if not isinstance(value.kind, Array):
            return value
        size = _product(ir, lengths(value)).part
        ir.fail_if(ir.let(f"icmp eq i64 {size}, 0"))
        repeats = value.kind.rank < max(getattr(v.kind, "rank", 0) for v in operands.fields)
        return _read(ir, value, ir.let(f"urem i64 {place.part}, {size}") if repeats else place.part)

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
