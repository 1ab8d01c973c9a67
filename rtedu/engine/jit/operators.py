"""Arithmetic, comparison, truth and construction for the compiled structs."""

import inspect
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, lower_builtin, lower_cast, type_callable

from rtedu.engine.jit.structs import (
    BOOL,
    CONSTRUCTED,
    FLOAT,
    INT,
    SCENE,
    TRIPLE,
    VEC3,
    Struct,
    Table,
    Value,
    Vector,
    add_typing,
    get_field,
    is_number,
    is_vector_like,
)


def _bare(kind: types.Type) -> types.Type:
    """`kind` without its "or None". Casting to it raises if the value is None."""
    return kind.type if isinstance(kind, types.Optional) else kind


# Numbers and sequences of three as vectors


@lower_cast(types.Number, Vector)
@lower_cast(types.Boolean, Vector)
def _number_to_vector(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [context.cast(builder, value, kind, FLOAT)] * 3)


@lower_cast(types.BaseTuple, Vector)
def _tuple_to_vector(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    items = cgutils.unpack_tuple(builder, context.cast(builder, value, kind, TRIPLE), 3)
    return cgutils.make_anonymous_struct(builder, items)


@lower_cast(types.Array, Vector)
@lower_cast(types.List, Vector)
def _sequence_to_vector(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    def three(items: Any) -> Any:
        x, y, z = items
        return float(x), float(y), float(z)

    triple = context.compile_internal(builder, three, TRIPLE(kind), [value])
    return _tuple_to_vector(context, builder, TRIPLE, VEC3, triple)


@lower_builtin("getiter", Vector)
def _vector_getiter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    triple = context.make_tuple(builder, TRIPLE, cgutils.unpack_tuple(builder, args[0], 3))
    return context.get_function("getiter", signature.return_type(TRIPLE))(builder, [triple])


@lower_builtin(operator.getitem, Vector, INT)
def _vector_getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    triple = context.make_tuple(builder, TRIPLE, cgutils.unpack_tuple(builder, args[0], 3))
    return context.get_function(operator.getitem, FLOAT(TRIPLE, INT))(builder, [triple, args[1]])


@intrinsic
def as_tuple(context: Any, items: Any) -> Any:
    """What `*items` spreads in a call. Numba spreads only tuples."""
    if isinstance(items, types.BaseTuple):
        return items(items), lambda context, builder, signature, args: impl_ret_borrowed(
            context, builder, items, args[0]
        )
    if not is_vector_like(items) or is_number(items):
        return None
    return TRIPLE(VEC3), lambda context, builder, signature, args: context.make_tuple(
        builder, TRIPLE, cgutils.unpack_tuple(builder, args[0], 3)
    )


lower_builtin(len, Vector)(lambda context, *_: context.get_constant(INT, 3))


# Arithmetic


def _per_component(operation: Callable[..., Any], *spellings: Callable[..., Any]) -> None:
    """Let `operation` take vectors, and anything vector-like beside a vector."""

    def typer(*args: types.Type) -> Any:
        kinds = [_bare(kind) for kind in args]
        if VEC3 in kinds and all(map(is_vector_like, kinds)):
            return VEC3(*[VEC3] * len(kinds))
        return None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalar = context.get_function(operation, FLOAT(*[FLOAT] * len(args)))
        parts = [[builder.extract_value(vector, axis) for vector in args] for axis in range(3)]
        return cgutils.make_anonymous_struct(builder, [scalar(builder, part) for part in parts])

    for function in (operation, *spellings):
        add_typing(function, typer)
        lower_builtin(function, types.VarArg(Vector))(lower)


_per_component(operator.add, operator.iadd)
_per_component(operator.sub, operator.isub)
_per_component(operator.mul, operator.imul)
_per_component(operator.truediv, operator.itruediv)
_per_component(operator.pow, operator.ipow)
_per_component(operator.neg)
_per_component(abs)


# Equality and truth


def _equal(context: Any, builder: Any, kind: types.Type, a: Any, b: Any) -> Any:
    if not isinstance(kind, Struct):
        return context.get_function(operator.eq, BOOL(kind, kind))(builder, [a, b])
    fields = [
        _equal(context, builder, field, *(get_field(builder, kind, v, name) for v in (a, b)))
        for name, field in kind.fields.items()
    ]
    return reduce(builder.and_, fields)


def truth(context: Any, builder: Any, kind: types.Type, value: Any) -> Any:
    """`bool(value)`, also for a value that may be None, where Numba would raise."""
    if isinstance(kind, types.Optional):
        maybe = context.make_helper(builder, kind, value)
        result = cgutils.alloca_once_value(builder, cgutils.false_bit)
        with builder.if_then(maybe.valid):
            builder.store(truth(context, builder, kind.type, maybe.data), result)
        return builder.load(result)
    if isinstance(kind, Table):
        return cgutils.is_not_null(builder, get_field(builder, kind, value, "_size"))
    if isinstance(kind, Struct | types.NoneType):
        return cgutils.false_bit if kind == types.none else cgutils.true_bit
    return context.is_true(builder, kind, value)


lower_cast(Value, types.Boolean)(lambda *_: cgutils.true_bit)


def has_own_truth(kind: types.Type) -> bool:
    """Whether testing a value of this kind is a job for `truth`."""
    return isinstance(kind, types.Optional | types.NoneType | Struct)


def _comparison(function: Callable[..., Any], negate: bool) -> None:
    def typer(a: types.Type, b: types.Type) -> Any:
        kind = _bare(a)
        if isinstance(kind, Struct) and not isinstance(kind, Table) and kind != SCENE:
            if b == types.none:
                return BOOL(types.Optional(kind), b)
            if _bare(b) == kind:
                return BOOL(kind, kind)
        return None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if signature.args[1] == types.none:
            same = builder.not_(context.make_helper(builder, signature.args[0], args[0]).valid)
        else:
            same = _equal(context, builder, signature.args[0], *args)
        return builder.not_(same) if negate else same

    add_typing(function, typer)
    lower_builtin(function, Struct, Struct)(lower)
    lower_builtin(function, types.Optional, types.none)(lower)


_comparison(operator.eq, negate=False)
_comparison(operator.ne, negate=True)
add_typing(bool, lambda kind: BOOL(kind) if has_own_truth(kind) else None)
add_typing(operator.not_, lambda kind: BOOL(kind) if has_own_truth(kind) else None)


# Construction


def _fits(given: types.Type, field: types.Type) -> bool:
    if field == VEC3:
        return is_vector_like(given) and not is_number(given)
    return is_number(given) if field == FLOAT else given == field


def _constructor(struct: Value) -> None:
    parameters = inspect.signature(struct.cls)

    def typer(*args: types.Type, **keywords: types.Type) -> Any:
        given = [types.unliteral(_bare(k)) for k in parameters.bind(*args, **keywords).args]
        fits = all(map(_fits, given, struct.fields.values()))
        return struct(*struct.fields.values()) if fits else None

    typer.pysig = parameters  # type: ignore[attr-defined]
    type_callable(struct.cls)(lambda context: typer)
    lower_builtin(struct.cls, types.VarArg(types.Any))(
        lambda context, builder, signature, args: cgutils.make_anonymous_struct(builder, args)
    )


for _struct in CONSTRUCTED.values():
    _constructor(_struct)
