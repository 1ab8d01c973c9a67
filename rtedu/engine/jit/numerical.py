"""NumPy's functions and operators, for numbers and for arrays."""

import itertools
import math
import operator
from functools import partial
from typing import Any

import numpy as np

from rtedu.engine.fallback import Cause
from rtedu.engine.jit import mathematics, numbers
from rtedu.engine.jit.arrays import REAL, each, empty_for, item_type, like, operand, rows_like
from rtedu.engine.jit.builder import NATIVES, STAND_INS, Builder, intrinsic, native, stands_for
from rtedu.engine.jit.kinds import NUMPY_BOOL, SCALAR_KINDS, Boolean, Narrow, Number
from rtedu.engine.jit.numbers import as_double, is_number
from rtedu.engine.jit.values import Value, itself, tuple_of

_DOUBLE = SCALAR_KINDS[np.float64]


@intrinsic
def scalar(ir: Builder, value: Value) -> Value:
    """A number as one of NumPy's."""

    def one(value: Value) -> Value:
        if isinstance(value.kind, Boolean):
            return Value(NUMPY_BOOL, value.parts)
        if isinstance(value.kind, Narrow):
            return value
        value = numbers.as_number(ir, value)
        return Value(Number(value.kind.real, True), value.parts[: 1 + (value.kind.real is None)])

    return ir.split(value, one)


def _converter(cls: type) -> None:
    @native(cls)
    def handler(ir: Builder, value: Value, /) -> Value:
        def one(value: Value) -> Value:
            if not is_number(value):
                return ir.apply(np.array, value, cls)
            if cls is np.bool_:
                return scalar(ir, ir.apply(bool, value))
            if cls is np.float32:
                return numbers.wrapped(ir, as_double(ir, value), cls)
            made = scalar(ir, ir.apply(float if cls is np.float64 else int, value))
            if isinstance(SCALAR_KINDS[cls], Narrow):
                word, made = made.part, numbers.wrapped(ir, made.part, cls)
                if not issubclass(value.kind.cls or float, np.integer):
                    ir.fail_if(ir.let(f"icmp ne i64 {made.part}, {word}"))
            return made

        return ir.split(value, one)


_ufunc: Any
_function: Any
for _cls in SCALAR_KINDS:
    if issubclass(_cls, np.generic):
        _converter(_cls)


def _universal(ufunc: Any, function: Any, count: int = 1) -> None:
    """Let `ufunc` apply `function` to each element."""

    @native(ufunc)
    def handler(ir: Builder, /, *given: Value) -> Value:
        if len(given) != count:
            ir.fail(Cause.CALL, ufunc.__name__)
        operands = [ir.apply(operand, value) for value in given]
        return each(ir, ir.constant(function), scalar_if_number(ir, operands[0]), *operands[1:])


def scalar_if_number(ir: Builder, value: Value) -> Value:
    return ir.split(value, lambda one: scalar(ir, one) if is_number(one) else one)


def _in_c(name: str) -> Any:
    @intrinsic
    def handler(ir: Builder, /, *args: Value) -> Value:
        result = mathematics.compute(ir, name, *(as_double(ir, x) for x in args))
        single = all(x.kind.cls is np.float32 for x in args)
        return numbers.wrapped(ir, result, np.float32) if single else Value(_DOUBLE, [result])

    return handler


for (
    _name
) in "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh cbrt fabs".split():
    _universal(getattr(np, _name), _in_c(_name))
for _name in "sin", "cos", "tan":
    _universal(getattr(np, f"arc{_name}"), _in_c(f"a{_name}"))
for _ufunc, _name in (np.arctan2, "atan2"), (np.hypot, "hypot"), (np.copysign, "copysign"):
    _universal(_ufunc, _in_c(_name), 2)


def _rounding(name: str) -> Any:
    on_float = _in_c(name)
    return lambda x: on_float(x) if isinstance(x, REAL) else x


def _of_both(x: Any, y: Any, chosen: Any) -> Any:
    """`chosen`, in the type that NumPy gives to a result of `x` and `y`."""
    return np.float64(chosen) if isinstance(x, REAL) or isinstance(y, REAL) else scalar(chosen)


def _maximum(x: Any, y: Any) -> Any:
    return _of_both(x, y, x if x > y or x != x else y)


def _minimum(x: Any, y: Any) -> Any:
    return _of_both(x, y, x if x < y or x != x else y)


_fmod = _in_c("fmod")
for _ufunc, _function in {
    np.abs: abs,
    np.negative: operator.neg,
    np.square: lambda x: x * x,
    np.floor: _rounding("floor"),
    np.ceil: _rounding("ceil"),
    np.trunc: _rounding("trunc"),
    np.round: _rounding("roundeven"),
    np.sign: lambda x: x if x != x else _of_both(x, x, int(x > 0) - int(x < 0)),
    np.radians: lambda x: x * (math.pi / 180),
    np.deg2rad: lambda x: x * (math.pi / 180),
    np.degrees: lambda x: x * (180 / math.pi),
    np.rad2deg: lambda x: x * (180 / math.pi),
    np.isnan: lambda x: np.bool_(math.isnan(x)),
    np.isinf: lambda x: np.bool_(math.isinf(x)),
    np.isfinite: lambda x: np.bool_(math.isfinite(x)),
    np.logical_not: lambda x: np.bool_(not x),
}.items():
    _universal(_ufunc, _function)
for _ufunc, _function in {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.mod: operator.mod,
    np.fmod: lambda x, y: _of_both(
        x, y, _fmod(x, y) if isinstance(x + y, REAL) else int(_fmod(x, y))
    ),
    np.maximum: _maximum,
    np.minimum: _minimum,
    np.fmax: lambda x, y: _of_both(x, y, x if x > y or y != y else y),
    np.fmin: lambda x, y: _of_both(x, y, x if x < y or y != y else y),
    np.logical_and: lambda x, y: np.bool_(x and y),
    np.logical_or: lambda x, y: np.bool_(x or y),
}.items():
    _universal(_ufunc, _function, 2)
_universal(np.where, lambda test, x, y: _of_both(x, y, x if test else y), 3)


@stands_for(np.clip, np.ndarray.clip)
def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    raised = operand(a) if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


@stands_for(np.isclose)
def _isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    near = np.abs(np.subtract(a, b)) <= atol + rtol * np.abs(b)
    return (near & np.isfinite(b)) | (operand(a) == operand(b))


@stands_for(np.allclose)
def _allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> bool:
    return bool(np.all(np.isclose(a, b, rtol, atol)))


# The operators of arrays


def _operate(function: Any, reflected: bool, array: Any, other: Any) -> Any:
    if not isinstance(other, np.ndarray | np.generic) and hasattr(other, "__array_priority__"):
        return NotImplemented if other.__array_priority__ > 0 else np.array(None)
    if reflected:
        return each(function, operand(other), array)
    return each(function, array, operand(other))


def _in_place(function: Any, array: Any, other: Any) -> Any:
    result = _operate(function, False, array, other)
    if result is NotImplemented:
        return result
    if not _can_cast(result, array):
        raise TypeError
    array[:] = result
    return array


@intrinsic
def _can_cast(ir: Builder, a: Value, b: Value) -> Value:
    return ir.split(a, lambda a: ir.constant(np.can_cast(a.kind.item, b.kind.item, "same_kind")))


def _method(name: str, stand_in: Any, *fixed: Any) -> None:
    NATIVES[getattr(np.ndarray, name)] = lambda ir, *args: ir.apply(stand_in, *fixed, *args)


for _name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():
    _function = getattr(operator, f"__{_name}__")
    _method(f"__{_name}__", _operate, _function, False)
    _method(f"__r{_name}__", _operate, _function, True)
    _method(f"__i{_name}__", _in_place, _function)
for _function in numbers.COMPARISONS:
    _method(f"__{_function.__name__}__", _operate, _function, False)
for _function in operator.neg, operator.pos, operator.invert, abs:
    _method(f"__{_function.__name__}__", each, _function)


@stands_for(np.ndarray.__float__)
def _float(array: Any, /) -> float:
    return float(operand(array))


@stands_for(np.ndarray.__bool__)
def _truth(array: Any, /) -> bool:
    [only] = array.ravel()
    return bool(only)


# Making arrays


@stands_for(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = empty_for(shape, fill_value, dtype)
    made[:] = fill_value
    return made


def _filled(value: float, ir: Builder, /, shape: Value, dtype: Any = None) -> Value:
    made = empty_for(ir, shape, ir.constant(value), dtype or ir.constant(None))
    ir.apply(operator.setitem, made, ir.apply(slice, None), value)
    return made


NATIVES[np.zeros] = NATIVES[np.empty] = partial(_filled, 0.0)
NATIVES[np.ones] = partial(_filled, 1.0)


@stands_for(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    a = np.asarray(a)
    made = like(a, 0, a.dtype if dtype is None else dtype)
    made[:] = fill_value
    return made


STAND_INS[np.ndindex] = lambda *shape: itertools.product(*_ranges(shape))
STAND_INS[np.zeros_like] = lambda a, dtype=None: _full_like(a, 0, dtype)
STAND_INS[np.ones_like] = lambda a, dtype=None: _full_like(a, 1, dtype)
STAND_INS[np.ndarray.flatten] = lambda a: a.ravel().copy()
STAND_INS[np.ndarray.tolist] = lambda a: [x.tolist() for x in a]
STAND_INS[np.shape] = lambda a: operand(a).shape if isinstance(operand(a), np.ndarray) else ()
for _cls in SCALAR_KINDS:
    if issubclass(_cls, np.generic):
        STAND_INS[_cls.item] = STAND_INS[_cls.tolist] = lambda x: _plain(x)


def _plain(x: Any) -> Any:
    return float(x) if isinstance(x, REAL) else bool(x) if isinstance(x, np.bool_) else int(x)


@intrinsic
def _ranges(ir: Builder, shape: Value) -> Value:
    return tuple_of(*(ir.apply(range, count) for count in shape.fields))


@stands_for(np.eye, np.identity)
def _eye(count: int, /) -> Any:
    made = np.zeros((count, count))
    for place in range(count):
        made[place, place] = 1
    return made


@stands_for(np.append)
def _append(arr: Any, values: Any) -> Any:
    return np.array([*_elements(arr), *_elements(values)])


# Reductions and linear algebra


def _elements(a: Any) -> Any:
    a = operand(a)
    return a.ravel() if isinstance(a, np.ndarray) else (scalar(a),)


def _reduced(function: Any, a: Any) -> Any:
    items = _elements(a)
    result = items[0]
    for place in range(1, len(items)):
        result = function(result, items[place])
    return result


@stands_for(np.sum, np.ndarray.sum)
def _sum(a: Any, /) -> Any:
    total = np.int64(0)
    for item in _elements(a):
        total = total + item
    return total


def _place_of(function: Any, a: Any) -> Any:
    best = _reduced(function, a)
    return np.int64(next(k for k, x in enumerate(_elements(a)) if x == best or x != x))


for _name, _function in {
    "max": lambda a: _reduced(_maximum, a),
    "min": lambda a: _reduced(_minimum, a),
    "argmax": lambda a: _place_of(_maximum, a),
    "argmin": lambda a: _place_of(_minimum, a),
    "prod": lambda a: math.prod(_elements(a), start=np.int64(1)),
    "mean": lambda a: _sum(a) / len(_elements(a)),
    "any": lambda a: np.bool_(any(_elements(a))),
    "all": lambda a: np.bool_(all(_elements(a))),
}.items():
    stands_for(getattr(np, _name), getattr(np.ndarray, _name))(_function)
STAND_INS[np.amax], STAND_INS[np.amin] = STAND_INS[np.max], STAND_INS[np.min]


@stands_for(np.searchsorted, np.ndarray.searchsorted)
def _searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    low, high = 0, len(a)
    if v != v or side not in ("left", "right"):
        raise ValueError
    while low < high:
        middle = (low + high) >> 1
        if a[middle] < v or (side == "right" and a[middle] == v):
            low = middle + 1
        else:
            high = middle
    return np.int64(low)


@stands_for(np.dot, np.ndarray.dot)
def _dot(a: Any, b: Any, /) -> Any:
    a, b = operand(a), operand(b)
    return (
        _matmul(a, b)
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
        else scalar(1) * a * b
    )


@stands_for(np.matmul, np.ndarray.__matmul__)
def _matmul(a: Any, b: Any, /) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim > 1:
        made = rows_like(_matmul(a[0], b), len(a))
        for place, row in enumerate(a):
            made[place] = _matmul(row, b)
        return made
    if len(a) != len(b) or b.ndim > 2:
        raise ValueError
    total = a[0] * b[0]
    for place in range(1, len(a)):
        total = total + a[place] * b[place]
    return total


STAND_INS[np.ndarray.__rmatmul__] = lambda b, a: _matmul(a, b)


@stands_for(np.cross)
def _cross(a: Any, b: Any) -> Any:
    (x, y, z), (u, v, w) = np.asarray(a), np.asarray(b)
    return np.array((y * w - z * v, z * u - x * w, x * v - y * u))


@stands_for(np.linalg.norm)
def _norm(x: Any) -> Any:
    total = 0.0
    for item in _elements(x):
        total += float(item) * float(item)
    return np.sqrt(total)


@stands_for(np.linalg.solve)
def _solve(a: Any, b: Any, /) -> Any:
    """Gauss-Jordan elimination, with the largest pivot of each column."""
    a, b = np.array(a, float), np.array(b, float)
    if a.shape != (len(b), len(b)):
        raise ValueError
    for k in range(len(a)):
        best = k
        for row in range(k + 1, len(a)):
            best = row if abs(a[row, k]) > abs(a[best, k]) else best
        if not abs(a[best, k]) > 1e-9:
            raise ValueError  # LAPACK decides whether it is singular
        a[k], a[best], b[k], b[best] = a[best] * 1, a[k] * 1, b[best] * 1, b[k] * 1
        b[k] /= a[k, k]
        a[k] /= a[k, k]
        for row in range(len(a)):
            if row != k:
                b[row] -= a[row, k] * b[k]
                a[row] -= a[row, k] * a[k]
    return b


STAND_INS[np.linalg.inv] = lambda a: _solve(a, _eye(len(a)))


@native(np.finfo)
def _finfo(ir: Builder, dtype: Value, /) -> Value:
    return itself(np.finfo(item_type(ir, dtype)))


class _Unchanged:
    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: Any) -> None:
        pass


@native(np.errstate)
def _errstate(ir: Builder, /, **settings: Value) -> Value:
    if any(setting.known not in ("ignore", "warn") for setting in settings.values()):
        ir.fail(Cause.CALL, "errstate")
    return ir.apply(_Unchanged)
