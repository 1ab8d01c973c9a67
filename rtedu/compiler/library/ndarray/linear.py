"""NumPy's functions of whole arrays: making them, reducing them, and linear algebra."""

import itertools
import math
import operator
from functools import partial, reduce
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Cause
from rtedu.compiler.ir.builder import (
    INTRINSICS,
    STAND_INS,
    Builder,
    intrinsic,
    intrinsic_for,
    stands_for,
)
from rtedu.compiler.library.ndarray.arrays import (
    REAL,
    empty_for,
    item_type,
    like,
    operand,
    rows_like,
)
from rtedu.compiler.library.ndarray.broadcasting import each
from rtedu.compiler.library.ndarray.numerical import scalar
from rtedu.compiler.types.lattice import SCALAR_TYPES
from rtedu.compiler.types.values import Value, itself, tuple_of

_cls: Any
_function: Any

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


INTRINSICS[np.zeros] = INTRINSICS[np.empty] = partial(_filled, 0.0)
INTRINSICS[np.ones] = partial(_filled, 1.0)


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
for _cls in SCALAR_TYPES:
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


@intrinsic
def _term(ir: Builder, x: Value) -> Value:
    """`x`, for a sum. How NumPy rounds a sum of float32 depends on its build and the processor."""
    return ir.split(x, lambda one: ir.fail(Cause.ROUNDING) if one.type.cls is np.float32 else one)


def _widened(x: Any) -> Any:
    return np.uint64(x) if isinstance(x, np.unsignedinteger) else np.int64(0) + _term(x)


def _reduced(function: Any, a: Any) -> Any:
    items = _elements(a)
    result = items[0]
    for place in range(1, len(items)):
        result = function(result, items[place])
    return result


@stands_for(np.sum, np.ndarray.sum)
def _sum(a: Any, /) -> Any:
    total = _zero(a)
    for item in _elements(a):
        total = total + _widened(item)
    return total


def _zero(a: Any) -> Any:
    return _widened(np.zeros(1, np.asarray(a).dtype)[0])


def _place_of(function: Any, a: Any) -> Any:
    best = _reduced(function, a)
    return np.int64(next(k for k, x in enumerate(_elements(a)) if x == best or x != x))


for _name, _function in {
    "max": lambda a: _reduced(np.maximum, a),
    "min": lambda a: _reduced(np.minimum, a),
    "argmax": lambda a: _place_of(np.maximum, a),
    "argmin": lambda a: _place_of(np.minimum, a),
    "prod": lambda a: math.prod(map(_widened, _elements(a)), start=_zero(a) + 1),
    "mean": lambda a: np.float64(sum(map(float, map(_term, _elements(a))))) / len(_elements(a)),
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


@stands_for(np.interp)
def _interp(x: Any, xp: Any, fp: Any) -> Any:
    if len(xp) != len(fp) or any(xp[k] > xp[k + 1] for k in range(len(xp) - 1)):
        raise ValueError  # What NumPy gives for points out of order depends on how it searches.

    def at(x: Any) -> Any:
        if not 0 < (k := int(_searchsorted(xp, x, "right"))) < len(xp):
            return np.float64(fp[-1] if k else fp[0])
        low, high = float(fp[k - 1]), float(fp[k])
        slope = (high - low) / (float(xp[k]) - float(xp[k - 1]))
        return np.float64(slope * (float(x) - float(xp[k - 1])) + low)

    return each(at, operand(x))


@stands_for(np.dot, np.ndarray.dot)
def _dot(a: Any, b: Any, /) -> Any:
    a, b = operand(a), operand(b)
    return (
        _matmul(a, b)
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
        else np.multiply(np.asarray(a), np.asarray(b))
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
    _term(_elements(total)[0])
    for place in range(1, len(a)):
        total = total + a[place] * b[place]
    return total


STAND_INS[np.polyval] = lambda p, x: reduce(lambda y, c: y * operand(x) + c, np.asarray(p), 0)
STAND_INS[np.outer] = lambda a, b: np.array([x * _elements(b) for x in _elements(a)])
STAND_INS[np.ndarray.__rmatmul__] = lambda b, a: _matmul(a, b)


@stands_for(np.cross)
def _cross(a: Any, b: Any) -> Any:
    (x, y, z), (u, v, w) = np.asarray(a), np.asarray(b)
    return np.array((y * w - z * v, z * u - x * w, x * v - y * u))


@stands_for(np.linalg.norm)
def _norm(x: Any) -> Any:
    total = 0.0
    for item in _elements(x):
        total += float(_term(item)) * float(item)
    return np.sqrt(total)


@stands_for(np.linalg.solve)
def _solve(a: Any, b: Any, /) -> Any:
    """Gauss-Jordan elimination, with the largest pivot of each column."""
    _term(_elements(a)[0])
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


@intrinsic_for(np.finfo)
def _finfo(ir: Builder, dtype: Value, /) -> Value:
    return itself(np.finfo(item_type(ir, dtype)))
