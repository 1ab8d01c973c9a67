"""Python's integers, which never wrap around.

An int is a word, and an overflow deoptimises. The function that overflowed is then compiled again
with `BIG` results. Those hold the lowest 192 bits, and a flag for when higher ones may be lost.
A mask clears the flag, and LLVM then drops the work on the words that the mask discards.
"""

import operator
from typing import Any

from rtedu.compiler.fallback import Cause
from rtedu.compiler.ir.builder import Builder
from rtedu.compiler.types.lattice import BIG, BIG_BITS, FLOAT, INT
from rtedu.compiler.types.values import Value

_LONG = f"i{BIG_BITS}"  # Unlike i128, LLVM divides this with no run-time library.
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}


def overflows(ir: Builder, name: str, x: str, y: str, scalar: str = "i64") -> str:
    """Whether the operation `name`, which is add, sub or mul, overflows."""
    pair, function = f"{{{scalar}, i1}}", f"llvm.s{name}.with.overflow.{scalar}"
    both = ir.extern(pair, function, f"{scalar} {x}", f"{scalar} {y}")
    return ir.let(f"extractvalue {pair} {both}, 1")


def _bits(ir: Builder, value: Value) -> str:
    if value.type is not BIG:
        return ir.let(f"sext i64 {value.part} to {_LONG}")
    bits = "0"
    for word in value.parts[2::-1]:
        higher, lower = ir.let(f"shl {_LONG} {bits}, 64"), ir.let(f"zext i64 {word} to {_LONG}")
        bits = ir.let(f"or {_LONG} {higher}, {lower}")
    return bits


def _lost(value: Value) -> str:
    return value.parts[3] if value.type is BIG else "false"


def exact(ir: Builder, value: Value) -> str:
    ir.fail_if(_lost(value), Cause.OVERFLOW)
    return _bits(ir, value)


def big(ir: Builder, bits: str, lost: str = "false") -> Value:
    shifted = (ir.let(f"lshr {_LONG} {bits}, {places}") for places in (0, 64, 128))
    return Value(BIG, [*(ir.let(f"trunc {_LONG} {each} to i64") for each in shifted), lost])


def from_double(ir: Builder, x: str, size: str) -> Value:
    ir.fail_if(ir.let(f"fcmp uge double {size}, {2 ** (BIG_BITS - 1)}.0"), Cause.OVERFLOW)

    def shifted() -> Value:
        """Its 53 digits, moved up by its exponent."""
        exponent = ir.let(f"lshr i64 {ir.let(f'bitcast double {size} to i64')}, 52")
        places = ir.let(f"sub i64 {exponent}, {1023 + 52}")
        digits = ir.let(f"fdiv double {x}, {_power_of_two(ir, places)}")
        digits = _bits(ir, Value(INT, [ir.let(f"fptosi double {digits} to i64")]))
        return big(ir, ir.let(f"shl {_LONG} {digits}, {_bits(ir, Value(INT, [places]))}"))

    return ir.choose(
        ir.let(f"fcmp olt double {size}, {2**63}.0"),
        lambda: big(ir, _bits(ir, Value(INT, [ir.let(f"fptosi double {x} to i64")]))),
        shifted,
    )


def _power_of_two(ir: Builder, exponent: str) -> str:
    """For ARM, LLVM cannot convert between floats and wide integers, so we scale a word by this."""
    bits = ir.let(f"shl i64 {ir.let(f'add i64 {exponent}, 1023')}, 52")
    return ir.let(f"bitcast i64 {bits} to double")


def _fits(ir: Builder, bits: str, least: int) -> str:
    """Whether it is one of the 2**64 numbers from `least` up."""
    return ir.let(f"icmp ult {_LONG} {ir.let(f'sub {_LONG} {bits}, {least}')}, {2**64}")


def word(ir: Builder, value: Value, least: int = -(2**63)) -> str:
    """`value` as a signed word, or as an unsigned one if `least` is 0."""
    ir.fail_if(ir.negate(_fits(ir, exact(ir, value), least)), Cause.OVERFLOW)
    return value.part


def _apart(ir: Builder, returns: str, instruction: str, *args: str) -> str:
    """An instruction that LLVM expands into a long loop, in a function that all its uses share.

    That is not `internal`, or LLVM could narrow it to i128, and call a library that is not there.
    """
    name, scalars = f"@big.{instruction.split()[0]}", ", ".join(arg.split()[0] for arg in args)
    body = f"{{ %r = {instruction} ret {returns} %r }}"
    ir.program.declarations[f"define {returns} {name}({scalars}) noinline {body}"] = None
    return ir.let(f"call {returns} {name}({', '.join(args)})")


def to_double(ir: Builder, value: Value) -> Value:
    bits = exact(ir, value)

    def converted(how: str) -> Value:
        return Value(FLOAT, [ir.let(f"{how} i64 {value.part} to double")])

    def slowly() -> Value:
        """The top 62 bits. The last of them is set if any below is, so that they round rightly."""
        places = ir.let(f"sub i64 {_length(ir, bits)}, 62")
        count = _bits(ir, Value(INT, [places]))
        top = ir.let(f"ashr {_LONG} {bits}, {count}")
        inexact = ir.let(f"icmp ne {_LONG} {ir.let(f'shl {_LONG} {top}, {count}')}, {bits}")
        digits, last = ir.let(f"trunc {_LONG} {top} to i64"), ir.let(f"zext i1 {inexact} to i64")
        rounded = ir.let(f"sitofp i64 {ir.let(f'or i64 {digits}, {last}')} to double")
        return Value(FLOAT, [ir.let(f"fmul double {rounded}, {_power_of_two(ir, places)}")])

    return ir.choose(
        _fits(ir, bits, 0),
        lambda: converted("uitofp"),
        lambda: ir.choose(_fits(ir, bits, -(2**63)), lambda: converted("sitofp"), slowly),
    )


def compare(ir: Builder, relation: str, a: Value, b: Value) -> str:
    return ir.let(f"icmp {relation} {_LONG} {exact(ir, a)}, {exact(ir, b)}")


def _length(ir: Builder, x: str) -> str:
    """The number of bits, without the sign."""
    size = ir.let(f"xor {_LONG} {x}, {ir.let(f'ashr {_LONG} {x}, {BIG_BITS - 1}')}")
    zeros = ir.extern(_LONG, f"llvm.ctlz.{_LONG}", f"{_LONG} {size}", "i1 false")
    return ir.let(f"sub i64 {BIG_BITS}, {ir.let(f'trunc {_LONG} {zeros} to i64')}")


def binary(ir: Builder, function: Any, a: Value, b: Value) -> Value:
    """Any operator but / and **, on two values that are each `INT` or `BIG`."""
    if function is operator.mod and type(b.known) is int and b.known > 0:
        if b.known.bit_count() == 1:
            function, b = operator.and_, ir.constant(b.known - 1)
    if function in (operator.floordiv, operator.mod):
        return _divide(ir, function is operator.mod, a, b)
    x, y, lost = _bits(ir, a), _bits(ir, b), ir.either(_lost(a), _lost(b))

    def too_long(first: str, second: str) -> str:
        return ir.let(f"icmp uge i64 {ir.let(f'add i64 {first}, {second}')}, {BIG_BITS - 1}")

    if function in (operator.lshift, operator.rshift):
        count = word(ir, b)
        ir.fail_if(ir.let(f"icmp uge i64 {count}, {BIG_BITS}"), Cause.OVERFLOW)
        if function is operator.rshift:
            return big(ir, ir.let(f"ashr {_LONG} {exact(ir, a)}, {y}"))
        name, lost = "shl", ir.either(lost, too_long(_length(ir, x), count))
    elif function is operator.mul:
        name, lost = "mul", ir.either(lost, too_long(_length(ir, x), _length(ir, y)))
    elif function in (operator.add, operator.sub):
        name = function.__name__
        lost = ir.either(lost, overflows(ir, name, x, y, _LONG))
    else:
        name = _BITWISE.get(function) or ir.fail()
    if function is operator.and_:
        for mask, bits in (a, x), (b, y):
            if type(mask.known) is int and 0 <= mask.known < 2**63:
                return Value(INT, [ir.let(f"and i64 {a.part}, {b.part}")])
            lost = ir.both(lost, ir.either(_lost(mask), ir.let(f"icmp slt {_LONG} {bits}, 0")))
    return big(ir, ir.let(f"{name} {_LONG} {x}, {y}"), lost)


def _divide(ir: Builder, remainder: bool, a: Value, b: Value) -> Value:
    x, y = exact(ir, a), exact(ir, b)
    ir.fail_if(ir.let(f"icmp eq {_LONG} {y}, 0"), raises=ZeroDivisionError)

    def quickly() -> Value:
        result = ir.let(f"{'urem' if remainder else 'udiv'} i64 {a.part}, {b.part}")
        return Value(BIG, [result, "0", "0", "false"])

    def slowly() -> Value:
        ir.fail_if(ir.let(f"icmp eq {_LONG} {x}, {-(2 ** (BIG_BITS - 1))}"), Cause.OVERFLOW)
        quotient = _apart(ir, _LONG, f"sdiv {_LONG} %0, %1", f"{_LONG} {x}", f"{_LONG} {y}")
        rest = ir.let(f"sub {_LONG} {x}, {ir.let(f'mul {_LONG} {quotient}, {y}')}")
        return big(ir, floored(ir, quotient, rest, y, _LONG)[remainder])

    result = ir.choose(ir.both(_fits(ir, x, 0), _fits(ir, y, 0)), quickly, slowly)
    return Value(INT, result.parts[:1]) if remainder and b.type is INT else result


def floored(ir: Builder, quotient: str, rest: str, y: str, scalar: str) -> tuple[str, str]:
    """Python rounds a quotient down, and the processor rounds it towards zero."""
    opposite = ir.let(f"icmp slt {scalar} {ir.let(f'xor {scalar} {rest}, {y}')}, 0")
    over = ir.both(ir.let(f"icmp ne {scalar} {rest}, 0"), opposite)
    return (
        ir.select(over, scalar, ir.let(f"sub {scalar} {quotient}, 1"), quotient),
        ir.select(over, scalar, ir.let(f"add {scalar} {rest}, {y}"), rest),
    )
