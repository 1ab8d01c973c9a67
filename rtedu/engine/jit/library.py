"""Compiled forms of `Rng`, and of the calls to math and NumPy that Numba lacks."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from rtedu.engine.jit.structs import BOOL, INT, RNG, VEC3, is_number
from rtedu.rng import ROUNDS, STEP

_WORD = ir.IntType(64)


def _scramble(builder: Any, bits: Any) -> Any:
    for shift, multiplier in ROUNDS:
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, _WORD(shift))), _WORD(multiplier))
    return bits


# Rng is written a second time here because Python's integers do not wrap round at 64 bits.


@intrinsic
def new_rng(context: Any, seed: Any, pixel: Any, sample: Any, sobol: Any) -> Any:
    """`Rng(seed, pixel, sample, sobol)`, on the caller's stack."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        seed, pixel, sample, sobol = args
        state = _WORD(0)
        for part in (seed, pixel, builder.select(sobol, _WORD(0), sample)):
            step = builder.mul(builder.add(part, _WORD(1)), _WORD(STEP))
            state = _scramble(builder, builder.add(state, step))
        fields = [state, builder.select(sobol, sample, _WORD(-1)), _WORD(-1)]
        return cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, fields))

    return RNG(INT, INT, INT, BOOL), emit


@intrinsic
def _bits(context: Any, rng: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = cgutils.gep_inbounds(builder, args[0], 0, 0)
        state = builder.add(builder.load(place), _WORD(STEP))
        builder.store(state, place)
        return builder.lshr(_scramble(builder, state), _WORD(11))

    return INT(RNG), emit


def bits(self: Any) -> int:
    """`Rng._bits`."""
    return _bits(self)


@intrinsic
def reverse_bits(context: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitreverse(builder.trunc(args[0], ir.IntType(32))), _WORD)

    return INT(INT), emit


# Numba wants each implementation's signature to match its overload's, annotations included,
# so the implementations are lambdas and the overloads go without.
# ruff: noqa: ANN001, ANN202
# mypy: allow-untyped-defs


@overload(np.clip)
def _clip(a, a_min, a_max):
    if is_number(a) and is_number(a_min) and is_number(a_max):
        return lambda a, a_min, a_max: min(max(a, a_min), a_max)


@overload(np.array)
@overload(np.asarray)
def _array(a):
    if a == VEC3:
        return lambda a: np.array((a.x, a.y, a.z))


@overload(np.dot)
def _dot(a, b):
    if a == b == VEC3:
        return lambda a, b: a.x * b.x + a.y * b.y + a.z * b.z


@overload(np.cross)
def _cross(a, b):
    if a == b == VEC3:
        return lambda a, b: np.cross((a.x, a.y, a.z), (b.x, b.y, b.z))


@overload(np.linalg.norm)
def _norm(x):
    if x == VEC3:
        return lambda x: math.sqrt(x.x * x.x + x.y * x.y + x.z * x.z)


@overload(math.hypot)
def _hypot(x, y, z):
    return lambda x, y, z: math.hypot(math.hypot(x, y), z)


@overload(math.isclose)
def _isclose(a, b, rel_tol=1e-9, abs_tol=0.0):
    return lambda a, b, rel_tol=1e-9, abs_tol=0.0: (
        a == b or abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol) < math.inf
    )


@overload(math.log)
def _log(x, base):
    return lambda x, base: math.log(x) / math.log(base)


@overload(math.fmod)
def _fmod(x, y):
    return lambda x, y: np.fmod(float(x), float(y))


@overload(math.cbrt)
def _cbrt(x):
    return lambda x: np.cbrt(float(x))


@overload(sum)
def _sum(items, start=0):
    def add_up(items, start=0):
        for item in items:
            start = start + item
        return start

    if items == VEC3 or (isinstance(items, types.List | types.UniTuple) and items.dtype == VEC3):
        return add_up


@overload(any)
def _any(items):
    return lambda items: len([1 for item in items if item]) > 0


@overload(all)
def _all(items):
    return lambda items: len([1 for item in items if not item]) == 0


@overload(int)
def _int(x):
    if isinstance(x, types.IntEnumMember):
        return lambda x: x.value
