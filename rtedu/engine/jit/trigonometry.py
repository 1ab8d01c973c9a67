"""Sine and cosine as inline polynomials, right to the last bit or two.

The C library's are calls, round which every register has to be saved, and they branch on the
size of the angle, which a processor cannot foresee when the angle is random.
"""

import math

from rtedu.engine.jit.builder import Builder
from rtedu.engine.jit.kinds import DOUBLE, FLOAT
from rtedu.engine.jit.numbers import llvm
from rtedu.engine.jit.values import Value, double

_HALF_PI = 1.5707963267341256, 6.077100506506192e-11  # the first has 33 bits, the second the rest
_ROUNDER = 1.5 * 2**52  # adding this rounds to a whole number, which is left in the lowest bits
_LARGEST = 1e5  # beyond this, taking off quarter turns would lose digits


def _series(first: int) -> list[str]:
    """Taylor coefficients of every other power, enough of them for angles up to pi / 4."""
    return [double((-1) ** k / math.factorial(first + 2 * k)) for k in range(9)]


def _sine(ir: Builder, angle: str, quarter_turns: int) -> str:
    """sin(angle + quarter_turns × pi / 2). LLVM shares the work between a sine and its cosine."""

    def polynomial(terms: list[str], x: str) -> str:
        while len(terms) > 1:  # in pairs, which need not wait for each other
            pairs = zip(terms[::2], terms[1::2], strict=False)
            odd_one = terms[-1:] if len(terms) % 2 else []
            terms = [llvm(ir, "fmuladd", b, x, a) for a, b in pairs] + odd_one
            x = ir.let(f"fmul double {x}, {x}")
        return terms[0]

    def bits(number: str) -> str:
        return ir.let(f"bitcast double {number} to i64")

    rounded = llvm(ir, "fmuladd", angle, double(2 / math.pi), double(_ROUNDER))
    turns, rest = ir.let(f"fsub double {rounded}, {double(_ROUNDER)}"), angle
    for part in _HALF_PI:
        rest = llvm(ir, "fmuladd", turns, double(-part), rest)
    square = ir.let(f"fmul double {rest}, {rest}")
    sine = bits(ir.let(f"fmul double {rest}, {polynomial(_series(1), square)}"))
    cosine = bits(polynomial(_series(0), square))

    quadrant = ir.let(f"add i64 {bits(rounded)}, {quarter_turns}")
    size = ir.select(ir.let(f"trunc i64 {quadrant} to i1"), "i64", cosine, sine)
    sign = ir.let(f"shl i64 {ir.let(f'lshr i64 {quadrant}, 1')}, 63")
    return ir.let(f"bitcast i64 {ir.let(f'xor i64 {size}, {sign}')} to {DOUBLE}")


def emit(ir: Builder, name: str, angle: str) -> str:
    """`name` is "sin" or "cos"."""
    quick = Value(FLOAT, [_sine(ir, angle, int(name == "cos"))])
    large = ir.let(f"fcmp ogt double {llvm(ir, 'fabs', angle)}, {double(_LARGEST)}")
    slow = lambda: Value(FLOAT, [ir.extern(DOUBLE, name, f"double {angle}")])  # noqa: E731
    return ir.choose(large, slow, lambda: quick).part
