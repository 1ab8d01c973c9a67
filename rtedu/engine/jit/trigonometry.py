"""Sine and cosine as inline polynomials, right to the last bit or two.

The C library's are calls, round which every register has to be saved, and they branch on the
size of the angle, which a processor cannot foresee when the angle is random.
"""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from rtedu.engine.jit.structs import FLOAT

_DOUBLE, _WORD = ir.DoubleType(), ir.IntType(64)
_HALF_PI = 1.5707963267341256, 6.077100506506192e-11  # the first has 33 bits, the second the rest
_ROUNDER = 1.5 * 2**52  # adding this rounds to a whole number, which is left in the lowest bits
_LARGEST = 1e5  # beyond this, taking off quarter turns would lose digits


def _series(first: int) -> list[float]:
    """Taylor coefficients of every other power, enough of them for angles up to pi / 4."""
    return [(-1) ** k / math.factorial(first + 2 * k) for k in range(9)]


def _sine(builder: Any, angle: Any, quarter_turns: int) -> Any:
    """sin(angle + quarter_turns × pi / 2). LLVM shares the work between a sine and its cosine."""
    fused = builder.module.declare_intrinsic("llvm.fmuladd", [_DOUBLE], _THREE)

    def add_product(a: Any, b: Any, c: Any) -> Any:
        return builder.call(fused, [_DOUBLE(x) if isinstance(x, float) else x for x in (a, b, c)])

    def polynomial(terms: list[Any], x: Any) -> Any:
        while len(terms) > 1:  # in pairs, which need not wait for each other
            pairs = zip(terms[::2], terms[1::2], strict=False)
            odd_one = terms[-1:] if len(terms) % 2 else []
            terms, x = [add_product(b, x, a) for a, b in pairs] + odd_one, builder.fmul(x, x)
        return terms[0]

    rounded = add_product(angle, 2 / math.pi, _ROUNDER)
    turns = builder.fsub(rounded, _DOUBLE(_ROUNDER))
    rest = add_product(turns, -_HALF_PI[1], add_product(turns, -_HALF_PI[0], angle))
    square = builder.fmul(rest, rest)
    sine = builder.bitcast(builder.fmul(rest, polynomial(_series(1), square)), _WORD)
    cosine = builder.bitcast(polynomial(_series(0), square), _WORD)

    quadrant = builder.add(builder.bitcast(rounded, _WORD), _WORD(quarter_turns))
    size = builder.select(builder.trunc(quadrant, ir.IntType(1)), cosine, sine)
    sign = builder.shl(builder.lshr(quadrant, _WORD(1)), _WORD(63))
    return builder.bitcast(builder.xor(size, sign), _DOUBLE)


_THREE = ir.FunctionType(_DOUBLE, [_DOUBLE] * 3)


def _function(name: str, quarter_turns: int) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = cgutils.alloca_once_value(builder, _sine(builder, args[0], quarter_turns))
        size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [_DOUBLE]), args)
        with cgutils.if_unlikely(builder, builder.fcmp_ordered(">", size, _DOUBLE(_LARGEST))):
            exact = builder.module.declare_intrinsic(f"llvm.{name}", [_DOUBLE])
            builder.store(builder.call(exact, args), result)
        return builder.load(result)

    def typer(context: Any, angle: Any) -> Any:
        return (FLOAT(FLOAT), emit) if context.can_convert(angle, FLOAT) else None

    return intrinsic(typer)


sin, cos = _function("sin", 0), _function("cos", 1)
