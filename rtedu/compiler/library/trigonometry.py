"""Sine, cosine and their inverses as inline polynomials, right to the last bit or two.

The C library's are calls, round which every register has to be saved, and they branch on the
size of the angle, which a processor cannot foresee when the angle is random.
"""

import math

from rtedu.compiler.ir.builder import Builder
from rtedu.compiler.objects.numbers import INFINITY, llvm
from rtedu.compiler.types.lattice import DOUBLE, FLOAT
from rtedu.compiler.types.values import Value, double

NAMES = "sin", "cos", "asin", "acos", "atan2"
_HALF_PI = 1.5707963267341256, 6.077100506506192e-11  # the first has 33 bits, the second the rest
_ROUNDER = 1.5 * 2**52  # adding this rounds to a whole number, which is left in the lowest bits
_LARGEST = 1e5  # beyond this, taking off quarter turns would lose digits


def _series(first: int) -> list[str]:
    """Taylor coefficients of every other power, enough of them for angles up to pi / 4."""
    return [double((-1) ** k / math.factorial(first + 2 * k)) for k in range(9)]


def _polynomial(ir: Builder, terms: list[str], x: str) -> str:
    while len(terms) > 1:  # in pairs, which need not wait for each other
        pairs = zip(terms[::2], terms[1::2], strict=False)
        odd_one = terms[-1:] if len(terms) % 2 else []
        terms = [llvm(ir, "fmuladd", b, x, a) for a, b in pairs] + odd_one
        x = ir.let(f"fmul double {x}, {x}")
    return terms[0]


def _sine(ir: Builder, angle: str, quarter_turns: int) -> str:
    """sin(angle + quarter_turns × pi / 2). LLVM shares the work between a sine and its cosine."""

    def bits(number: str) -> str:
        return ir.let(f"bitcast double {number} to i64")

    rounded = llvm(ir, "fmuladd", angle, double(2 / math.pi), double(_ROUNDER))
    turns, rest = ir.let(f"fsub double {rounded}, {double(_ROUNDER)}"), angle
    for part in _HALF_PI:
        rest = llvm(ir, "fmuladd", turns, double(-part), rest)
    square = ir.let(f"fmul double {rest}, {rest}")
    sine = bits(ir.let(f"fmul double {rest}, {_polynomial(ir, _series(1), square)}"))
    cosine = bits(_polynomial(ir, _series(0), square))

    quadrant = ir.let(f"add i64 {bits(rounded)}, {quarter_turns}")
    size = ir.select(ir.let(f"trunc i64 {quadrant} to i1"), "i64", cosine, sine)
    sign = ir.let(f"shl i64 {ir.let(f'lshr i64 {quadrant}, 1')}, 63")
    return ir.let(f"bitcast i64 {ir.let(f'xor i64 {size}, {sign}')} to {DOUBLE}")


def _angle(ir: Builder, y: str, x: str) -> str:
    """atan2(y, x). Three reflections bring the point to within pi / 8 of the x axis."""

    def let(operation: str, a: str, b: str) -> str:
        return ir.let(f"{operation} double {a}, {b}")

    def reflected(when: str, about: float, angle: str) -> str:
        return ir.select(when, DOUBLE, let("fsub", double(2 * about), angle), angle)

    across, up = llvm(ir, "fabs", x), llvm(ir, "fabs", y)
    steep = let("fcmp ogt", up, across)
    short, long = ir.select(steep, DOUBLE, across, up), ir.select(steep, DOUBLE, up, across)
    wide = let("fcmp ogt", short, let("fmul", long, double(math.tan(math.pi / 8))))
    rise = ir.select(wide, DOUBLE, let("fsub", long, short), short)
    slope = let("fdiv", rise, ir.select(wide, DOUBLE, let("fadd", long, short), long))
    square = let("fmul", slope, slope)
    rest = _polynomial(ir, [double((-1) ** k / (2 * k + 1)) for k in range(1, 21)], square)
    angle = llvm(ir, "fmuladd", let("fmul", slope, square), rest, slope)
    angle = reflected(steep, math.pi / 4, reflected(wide, math.pi / 8, angle))
    return llvm(ir, "copysign", reflected(let("fcmp olt", x, "0.0"), math.pi / 2, angle), y)


def emit(ir: Builder, name: str, *args: str) -> str:
    """`name` is one of NAMES. The C library is left with the arguments that are not ordinary."""
    first = args[0]
    if name in ("sin", "cos"):
        quick = _sine(ir, first, int(name == "cos"))
        unusual = ir.let(f"fcmp ogt double {llvm(ir, 'fabs', first)}, {double(_LARGEST)}")
    elif name == "atan2":
        quick = _angle(ir, *args)
        size = ir.let(f"fadd double {llvm(ir, 'fabs', first)}, {llvm(ir, 'fabs', args[1])}")
        ends = f"ueq double {size}, 0.0", f"oeq double {size}, {INFINITY}"
        unusual = ir.let("or i1 " + ", ".join(ir.let(f"fcmp {end}") for end in ends))
    else:
        factors = (ir.let(f"{operation} double 1.0, {first}") for operation in ("fadd", "fsub"))
        other = llvm(ir, "sqrt", ir.let("fmul double " + ", ".join(factors)))
        return _angle(ir, first, other) if name == "asin" else _angle(ir, other, first)

    def slow() -> Value:
        return Value(FLOAT, [ir.extern(DOUBLE, name, *(f"double {arg}" for arg in args))])

    return ir.choose(unusual, slow, lambda: Value(FLOAT, [quick])).part
