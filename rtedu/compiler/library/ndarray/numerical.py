"""NumPy's functions and operators that go element by element, for numbers and for arrays."""

import math
import operator
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Cause
from rtedu.compiler.ir.builder import INTRINSICS, Builder, intrinsic, intrinsic_for, stands_for
from rtedu.compiler.library import mathematics
from rtedu.compiler.library.ndarray.arrays import REAL, operand
from rtedu.compiler.library.ndarray.broadcasting import each
from rtedu.compiler.objects import numbers
from rtedu.compiler.objects.numbers import as_double, is_number
from rtedu.compiler.types.lattice import NUMPY_BOOL, SCALAR_TYPES, Boolean, Narrow, Number
from rtedu.compiler.types.values import Value

_DOUBLE = SCALAR_TYPES[np.float64]
# For these, rounding a double's result gives NumPy's float32. For others that depends on its build.
_EXACT = (
    np.sqrt, np.fabs, np.copysign, np.abs, np.negative, np.square, np.floor, np.ceil, np.trunc,
    np.round, np.sign, np.add, np.subtract, np.multiply, np.divide, np.mod, np.fmod, np.maximum,
    np.minimum, np.fmax, np.fmin, np.where,
)  # fmt: skip


@intrinsic
def scalar(ir: Builder, value: Value) -> Value:
    """A number as one of NumPy's."""

    def one(value: Value) -> Value:
        if isinstance(value.type, Boolean):
            return Value(NUMPY_BOOL, value.parts)
        if isinstance(value.type, Narrow):
            return value
        value = numbers.as_number(ir, value)
        return Value(
            Number(value.number.real, True), value.parts[: 1 + (value.number.real is None)]
        )

    return ir.split(value, one)


def _converter(cls: type) -> None:
    @intrinsic_for(cls)
    def handler(ir: Builder, value: Value, /) -> Value:
        def one(value: Value) -> Value:
            if not is_number(value):
                return ir.apply(np.array, value, cls)
            if cls is np.bool_:
                return scalar(ir, ir.apply(bool, value))
            if cls is np.float32:
                return numbers.wrapped(ir, as_double(ir, value), cls)
            if cls is np.float64:
                return Value(_DOUBLE, [as_double(ir, value)])
            whole = ir.apply(int, value)
            if not issubclass(value.type.cls or float, np.integer):  # NumPy's own wrap around.
                limits = np.iinfo(cls)
                ir.fail_if(ir.apply(operator.lt, whole, limits.min).part)
                ir.fail_if(ir.apply(operator.gt, whole, limits.max).part)
            low = ir.split(whole, lambda each: Value(SCALAR_TYPES[np.int64], each.parts[:1]))
            return low if cls is np.int64 else numbers.wrapped(ir, low.part, cls)

        return ir.split(value, one)


_ufunc: Any
_function: Any
for _cls in SCALAR_TYPES:
    if issubclass(_cls, np.generic):
        _converter(_cls)


def _universal(ufunc: Any, function: Any, count: int = 1) -> None:
    """Let `ufunc` apply `function` to each element."""

    @intrinsic
    def element(ir: Builder, /, *args: Value) -> Value:
        """With narrow numbers, NumPy itself says what class the result has."""
        narrow = any(isinstance(o, Narrow) for x in args for o in x.type.options)
        if not narrow and not isinstance(args[0].type, Boolean):
            return ir.apply(function, scalar(ir, args[0]), *args[1:])
        for place, arg in enumerate(args):
            if arg.type.cls is None:
                before, after = args[:place], args[place + 1 :]
                return ir.variants(arg, lambda one: element(ir, *before, one, *after))  # noqa: B023
        try:
            with np.errstate(all="ignore"):
                cls = ufunc(*(arg.type.cls(1) for arg in args)).dtype.type
        except (TypeError, ValueError):
            ir.fail()
        if cls not in SCALAR_TYPES or (cls is np.float32 and ufunc not in _EXACT):
            ir.fail(Cause.ROUNDING)
        if cls is not np.bool_ and ufunc is not np.where:
            args = tuple(ir.apply(cls, arg) for arg in args)
        return ir.apply(cls, ir.apply(function, *args))

    @intrinsic_for(ufunc)
    def handler(ir: Builder, /, *given: Value) -> Value:
        if len(given) != count:
            ir.fail(Cause.CALL, ufunc.__name__)
        return each(ir, ir.constant(element), *(ir.apply(operand, value) for value in given))


def _in_c(name: str) -> Any:
    @intrinsic
    def handler(ir: Builder, /, *args: Value) -> Value:
        return Value(_DOUBLE, [mathematics.compute(ir, name, *(as_double(ir, x) for x in args))])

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


def maximum(x: Any, y: Any) -> Any:
    return _of_both(x, y, x if x > y or x != x else y)


def minimum(x: Any, y: Any) -> Any:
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
        x, y, _fmod(x, y) if isinstance(x + y, REAL) else abs(x) % abs(y) * np.sign(x)
    ),
    np.maximum: maximum,
    np.minimum: minimum,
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
    return ir.split(a, lambda a: ir.constant(np.can_cast(a.array.item, b.array.item, "same_kind")))


def _method(name: str, stand_in: Any, *fixed: Any) -> None:
    INTRINSICS[getattr(np.ndarray, name)] = lambda ir, *args: ir.apply(stand_in, *fixed, *args)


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


class _Unchanged:
    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: Any) -> None:
        pass


@intrinsic_for(np.errstate)
def _errstate(ir: Builder, /, **settings: Value) -> Value:
    if any(setting.known not in ("ignore", "warn") for setting in settings.values()):
        ir.fail(Cause.CALL, "errstate")
    return ir.apply(_Unchanged)
