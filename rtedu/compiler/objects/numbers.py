"""Arithmetic and comparison of numbers, as Python and NumPy do them.

Where Python would raise, or give a complex number, the sample is left to the interpreter.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Cause, Need
from rtedu.compiler.ir.builder import Builder, flags, intrinsic_for
from rtedu.compiler.objects import integers
from rtedu.compiler.types.lattice import (
    BIG,
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    NUMPY_BOOL,
    Big,
    Boolean,
    Narrow,
    Number,
    Symbol,
)
from rtedu.compiler.types.values import UNKNOWN, Value, boolean, double, tuple_of, whole

_PLAIN = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
COMPARISONS = {getattr(operator, name): name for name in ("lt", "le", "eq", "ne", "gt", "ge")}
INFINITY = double(math.inf)


def is_number(value: Value) -> bool:
    typ = value.type
    return isinstance(typ, Number | Big | Boolean | Narrow) or (
        isinstance(typ, Symbol) and issubclass(typ.cls, int)
    )


def as_number(ir: Builder, value: Value) -> Value:
    """Any other number as a `Number`. Deoptimises if it is an int that no word can hold."""
    typ = value.type
    if isinstance(typ, Number):
        return value
    if not is_number(value):
        ir.fail() if value.known is None or typ.cls is str else ir.refuse(value)
    if typ.cls is np.float32:
        return Value(Number(True, True), value.parts)
    if _is_long(value):
        return Value(Number(False, typ is not BIG), [integers.word(ir, _as_int(ir, value))])
    word = ir.let(f"zext i1 {value.part} to i64") if isinstance(typ, Boolean) else value.part
    return Value(Number(False, issubclass(typ.cls, np.generic)), [word])


def _is_long(value: Value) -> bool:
    return value.type is BIG or value.type.cls is np.uint64


def _as_int(ir: Builder, value: Value) -> Value:
    """A whole number of any class as `INT` or `BIG`."""
    if value.type.cls is np.uint64:
        return Value(BIG, [value.part, "0", "0", "false"])
    return value if value.type in (INT, BIG) else Value(INT, [as_word(ir, value)])


def as_double(ir: Builder, value: Value) -> str:
    def one(value: Value) -> Value:
        if not is_number(value):
            return (
                ir.apply(float, value)
                if hasattr(value.type.cls, "__float__")
                else ir.lacks(value, "__float__", "__index__")
            )
        if type(value.known) is int and (folded := fold(ir, float, value)):
            return folded
        if _is_long(value):
            return integers.to_double(ir, _as_int(ir, value))
        value = as_number(ir, value)
        if value.number.real is not False:
            return Value(FLOAT, value.parts[:1])
        return Value(FLOAT, [ir.let(f"sitofp i64 {value.part} to double")])

    return ir.split(value, one).part


def as_word(ir: Builder, value: Value) -> str:
    """`operator.index(value)`."""

    def one(value: Value) -> Value:
        if value.type is NUMPY_BOOL:
            ir.fail()
        value = as_number(ir, value)
        ir.fail_if(flags(value)[0])
        return Value(INT, [value.part if value.number.real is False else ir.exact(value.part)])

    return ir.split(value, one).part


def number(word: str, real: str, numpy: str) -> Value:
    """`word` is an i64 if `real` is "false", and otherwise a double."""
    fixed = [{"true": True, "false": False}.get(bit) for bit in (real, numpy)]
    bits = [bit for bit, known in zip((real, numpy), fixed, strict=True) if known is None]
    return Value(Number(*fixed), [word, *bits])


def fold(ir: Builder, function: Callable[..., Any], *args: Value) -> Value | None:
    """The result, if all the arguments are constants."""
    if any(arg.known is UNKNOWN for arg in args):
        return None
    known = [arg.known for arg in args]
    if function in (operator.pow, operator.lshift) and not abs(known[1]) < 1000:
        return None
    try:
        with np.errstate(all="ignore"):
            return ir.program.constant(function(*known))
    except Exception:
        ir.fail()


def llvm(ir: Builder, name: str, *args: str) -> str:
    return ir.extern(DOUBLE, f"llvm.{name}.f64", *(f"double {arg}" for arg in args))


def is_finite(ir: Builder, x: str) -> str:
    return ir.let(f"fcmp olt double {llvm(ir, 'fabs', x)}, {INFINITY}")


def _is_rounded(ir: Builder, x: str) -> str:
    """Whether an int that is held as this double is too large to be exact."""
    return ir.let(f"fcmp oge double {llvm(ir, 'fabs', x)}, {double(2.0**53)}")


def _variants(ir: Builder, action: Callable[[Value, Value], Value], a: Value, b: Value) -> Value:
    return ir.variants(a, lambda a: ir.variants(b, partial(action, a)))


def weakened(ir: Builder, *values: Value) -> list[Value]:
    """Beside a float32, NumPy first rounds Python's own numbers to float32."""
    classes = {value.type.cls for value in values} - {int, float}
    if np.float32 not in classes or np.result_type(*classes) != np.float32:
        return list(values)
    return [wrapped(ir, as_double(ir, value), np.float32) for value in values]


def compare(ir: Builder, function: Any, a: Value, b: Value) -> Value:
    if folded := fold(ir, function, a, b):
        return folded
    if np.float32 in (a.type.cls, b.type.cls) and None in (a.type.cls, b.type.cls):
        return _variants(ir, partial(compare, ir, function), a, b)
    name, (a, b) = COMPARISONS[function], weakened(ir, a, b)
    signed = name if name in ("eq", "ne") else f"s{name}"
    if ir.either(flags(a)[0], flags(b)[0]) != "false":
        x, y = as_double(ir, a), as_double(ir, b)
        # Python compares ints exactly. Rounding them can only make unequal numbers equal.
        small = (type(each.known) in (int, float) and abs(each.known) < 2**53 for each in (a, b))
        if not any(small) and (floats := ir.both(flags(a)[0], flags(b)[0])) != "true":
            doubt = ir.both(ir.let(f"fcmp oeq double {x}, {y}"), _is_rounded(ir, x))
            ir.fail_if(ir.both(ir.negate(floats), doubt))
        bit = ir.let(f"fcmp {'u' if name == 'ne' else 'o'}{name} double {x}, {y}")
    elif _is_long(a) or _is_long(b):
        bit = integers.compare(ir, signed, _as_int(ir, a), _as_int(ir, b))
    else:
        bit = ir.let(f"icmp {signed} i64 {as_number(ir, a).part}, {as_number(ir, b).part}")
    numpy = ir.either(flags(a)[1], flags(b)[1])
    return ir.choose(numpy, lambda: Value(NUMPY_BOOL, [bit]), lambda: boolean(bit))


def binary(ir: Builder, function: Any, a: Value, b: Value) -> Value:
    if folded := fold(ir, function, a, b):
        return folded
    if isinstance(a.type, Boolean) and isinstance(b.type, Boolean):
        typ = BOOL if a.type is b.type is BOOL else NUMPY_BOOL
        logical = _BITWISE | ({} if typ is BOOL else {operator.add: "or", operator.mul: "and"})
        if function in logical:
            return Value(typ, [ir.let(f"{logical[function]} i1 {a.part}, {b.part}")])
        if typ is NUMPY_BOOL:
            ir.fail()
    if isinstance(a.type, Narrow) or isinstance(b.type, Narrow):
        return _variants(ir, partial(_narrow, ir, function), a, b)
    if BIG in (a.type, b.type) or _may_grow(ir, function, a, b):
        return _variants(ir, partial(_big, ir, function), a, b)
    return _ordinary(ir, function, as_number(ir, a), as_number(ir, b))


def _has_big_ints(ir: Builder) -> bool:
    return ir.heap.needs(Need.BIG_INTS, ir.unit.source.code)


def _may_grow(ir: Builder, function: Any, a: Value, b: Value) -> bool:
    if not _has_big_ints(ir) or "true" in (*flags(a), *flags(b)):
        return False
    if function in (operator.add, operator.sub):  # Counting by small steps stays in a word.
        return not (type(b.known) is int and abs(b.known) < 256)
    return function in (operator.mul, operator.lshift, operator.pow)


def _big(ir: Builder, function: Any, a: Value, b: Value) -> Value:
    def as_floats() -> Value:
        x, y = (Value(FLOAT, [as_double(ir, v)]) if v.type.cls is int else v for v in (a, b))
        return _ordinary(ir, function, as_number(ir, x), as_number(ir, y))

    if function is operator.truediv or "true" in (flags(a)[0], flags(b)[0]):
        return as_floats()
    if "true" in (flags(a)[1], flags(b)[1]):
        return _ordinary(ir, function, as_number(ir, a), as_number(ir, b))
    a, b = _as_int(ir, a), _as_int(ir, b)
    if function is not operator.pow:
        return integers.binary(ir, function, a, b)
    base = integers.binary(ir, operator.or_, a, whole(0))
    negative = compare(ir, operator.lt, b, whole(0)).part
    return ir.choose(negative, as_floats, lambda: ir.apply(_whole_power, base, b))


def _narrow(ir: Builder, function: Any, a: Value, b: Value) -> Value:
    """The result has NumPy's type for the pair, and wraps round."""
    if Symbol in (type(a.type), type(b.type)):
        ir.refuse(a)
    try:
        cls = type(function(a.type.cls(1), b.type.cls(1)))
    except TypeError:
        ir.fail()
    if cls is np.uint64:
        a, b = (
            Value(BIG, [integers.word(ir, _as_int(ir, v), 0), "0", "0", "false"]) for v in (a, b)
        )
        return ir.split(_big(ir, function, a, b), lambda x: Value(Narrow(cls), x.parts[:1]))
    if issubclass(cls, np.floating):
        if cls is np.float32 and function in (operator.pow, operator.floordiv):
            ir.fail(Cause.ROUNDING)  # NumPy rounds these in several steps.
        x, y = (Value(Number(True, True), [as_double(ir, v)]) for v in weakened(ir, a, b))
        result = _ordinary(ir, function, x, y)
        return wrapped(ir, result.part, cls) if cls is np.float32 else result
    result = _ordinary(ir, function, as_number(ir, a), as_number(ir, b))
    if cls is np.int64:
        return result
    for value in (a, b):
        if value.type.cls is int:
            ir.fail_if(ir.let(f"icmp ne i64 {wrapped(ir, value.part, cls).part}, {value.part}"))
    return wrapped(ir, as_word(ir, result), cls)


def wrapped(ir: Builder, word: str, cls: type) -> Value:
    if cls is np.float32:
        single = ir.let(f"fptrunc double {word} to float")
        return Value(Narrow(cls), [ir.let(f"fpext float {single} to double")])
    if cls is np.uint64:
        return Value(Narrow(cls), [word])
    bits, extend = np.iinfo(cls).bits, "sext" if np.iinfo(cls).min else "zext"
    short = ir.let(f"trunc i64 {word} to i{bits}")
    return Value(Narrow(cls), [ir.let(f"{extend} i{bits} {short} to i64")])


def _ordinary(ir: Builder, function: Any, a: Value, b: Value) -> Value:
    real, numpy = map(ir.either, flags(a), flags(b))
    if function in _BITWISE or function in (operator.lshift, operator.rshift):
        x, y = as_word(ir, a), as_word(ir, b)
        if function not in _BITWISE:
            ir.fail_if(ir.let(f"icmp slt i64 {y}, 0"))
        if function is operator.rshift:
            y = ir.extern("i64", "llvm.smin.i64", f"i64 {y}", "i64 63")
        elif function is operator.lshift:
            ir.fail_if(ir.let(f"icmp ugt i64 {y}, 63"), Cause.OVERFLOW)
            back = ir.let(f"ashr i64 {ir.let(f'shl i64 {x}, {y}')}, {y}")
            _check(ir, numpy, ir.let(f"icmp ne i64 {back}, {x}"))
        name = _BITWISE.get(function) or ("shl" if function is operator.lshift else "ashr")
        return number(ir.let(f"{name} i64 {x}, {y}"), "false", numpy)
    if function is operator.pow:
        return _power(ir, a, b, real, numpy)
    if function in _PLAIN and real == "false":
        _check(ir, numpy, integers.overflows(ir, _PLAIN[function], a.part, b.part))
        return number(ir.let(f"{_PLAIN[function]} i64 {a.part}, {b.part}"), real, numpy)
    if function in _PLAIN:
        x, y = as_double(ir, a), as_double(ir, b)
        word = size = ir.let(f"f{_PLAIN[function]} double {x}, {y}")
        if real != "true":
            if function is operator.mul:  # an int has no negative zero
                word = ir.select(real, DOUBLE, word, ir.let(f"fadd double {word}, 0.0"))
            else:
                size = ir.let(f"fadd double {llvm(ir, 'fabs', x)}, {llvm(ir, 'fabs', y)}")
            _check(ir, real, _is_rounded(ir, size))
        return number(word, real, numpy)
    if function is operator.truediv:
        x, y = as_double(ir, a), as_double(ir, b)
        zero = ir.both(ir.negate(numpy), ir.let(f"fcmp oeq double {y}, 0.0"))
        ir.fail_if(zero, raises=ZeroDivisionError)
        return number(ir.let(f"fdiv double {x}, {y}"), "true", numpy)
    if function not in (operator.floordiv, operator.mod):
        ir.fail()
    which = function is operator.mod
    return ir.choose(
        real,
        lambda: number(
            _divide_floats(ir, as_double(ir, a), as_double(ir, b))[which], "true", numpy
        ),
        lambda: number(_divide_ints(ir, as_word(ir, a), as_word(ir, b))[which], "false", numpy),
    )


def _check(ir: Builder, exempt: str, overflows: str) -> None:
    ir.fail_if(ir.both(ir.negate(exempt), overflows), Cause.OVERFLOW)


def _divide_ints(ir: Builder, x: str, y: str) -> tuple[str, str]:
    if not (y.isdigit() and int(y)):
        ir.fail_if(ir.either(ir.let(f"icmp eq i64 {y}, 0"), ir.let(f"icmp eq i64 {x}, {-(2**63)}")))
    quotient, rest = ir.let(f"sdiv i64 {x}, {y}"), ir.let(f"srem i64 {x}, {y}")
    return integers.floored(ir, quotient, rest, y, "i64")


def _divide_floats(ir: Builder, x: str, y: str) -> tuple[str, str]:
    ir.fail_if(ir.let(f"fcmp oeq double {y}, 0.0"))
    rest = ir.let(f"frem double {x}, {y}")
    quotient = ir.let(f"fdiv double {ir.let(f'fsub double {x}, {rest}')}, {y}")
    signs = [ir.let(f"fcmp olt double {each}, 0.0") for each in (rest, y)]
    exact = ir.let(f"fcmp oeq double {rest}, 0.0")
    over = ir.both(ir.negate(exact), ir.let(f"xor i1 {signs[0]}, {signs[1]}"))
    quotient = ir.select(over, DOUBLE, ir.let(f"fsub double {quotient}, 1.0"), quotient)
    rest = ir.select(over, DOUBLE, ir.let(f"fadd double {rest}, {y}"), rest)
    zero = llvm(ir, "copysign", "0.0", ir.let(f"fdiv double {x}, {y}"))
    vanishes = ir.let(f"fcmp oeq double {quotient}, 0.0")
    return (
        ir.select(vanishes, DOUBLE, zero, llvm(ir, "round", quotient)),
        ir.select(exact, DOUBLE, llvm(ir, "copysign", "0.0", y), rest),
    )


def power(ir: Builder, x: str, exponent: Value) -> str:
    """Small whole powers are products, which differ from the C library's only by rounding."""
    if type(exponent.known) in (int, float) and exponent.known in range(1, 9):
        result = x
        for _ in range(int(exponent.known) - 1):
            result = ir.let(f"fmul double {result}, {x}")
        return result
    return llvm(ir, "pow", x, as_double(ir, exponent))


def _power(ir: Builder, a: Value, b: Value, real: str, numpy: str) -> Value:
    natural = type(b.known) is int and b.known >= 0
    if real == "false" and natural:
        return ir.apply(_whole_power, a, b)
    x, y = as_double(ir, a), as_double(ir, b)
    result = power(ir, x, b)
    if not natural:
        negative = ir.let(f"fcmp olt double {y}, 0.0")
        ir.fail_if(ir.both(ir.both(negative, numpy), ir.negate(real)))
        real = ir.either(real, negative)
    _check(ir, real, ir.either(_is_rounded(ir, result), _is_rounded(ir, y)))
    broke = ir.both(ir.negate(is_finite(ir, result)), ir.both(is_finite(ir, x), is_finite(ir, y)))
    ir.fail_if(ir.both(broke, ir.negate(ir.both(numpy, real))))
    return number(result, real, numpy)


def _whole_power(base: Any, exponent: int) -> Any:
    result = base * 0 + 1
    while exponent:
        if exponent & 1:
            result *= base
        if exponent := exponent >> 1:
            base *= base
    return result


def unary(ir: Builder, function: Any, value: Value) -> Value:
    if folded := fold(ir, function, value):
        return folded
    typ = value.type
    if typ is NUMPY_BOOL:
        if function in (operator.neg, operator.pos):
            ir.fail()
        return Value(typ, [ir.negate(value.part)]) if function is operator.invert else value
    if function is operator.pos and _is_long(value) or function is abs and typ.cls is np.uint64:
        return value
    if _is_long(value):
        long, start = _as_int(ir, value), whole(-(function is operator.invert))
        turned = integers.binary(ir, operator.sub, start, long)
        if function is abs:
            return ir.choose(integers.compare(ir, "slt", long, start), lambda: turned, lambda: long)
        return turned if typ is BIG else wrapped(ir, turned.part, np.uint64)
    value = as_number(ir, value)
    (real, numpy), word = flags(value), value.part
    if real == "false" and function in (operator.neg, abs):
        _check(ir, numpy, ir.let(f"icmp eq i64 {word}, {-(2**63)}"))
    if function is operator.invert:
        real, word = "false", ir.let(f"xor i64 {as_word(ir, value)}, -1")
    elif function is operator.neg and real == "false":
        word = ir.let(f"sub i64 0, {word}")
    elif function is operator.neg:
        word = ir.let(f"fsub double {ir.select(real, DOUBLE, '-0.0', '0.0')}, {word}")
    elif function is abs and real == "false":
        word = ir.extern("i64", "llvm.abs.i64", f"i64 {word}", "i1 false")
    elif function is abs:
        word = llvm(ir, "fabs", word)
    return wrapped(ir, word, typ.cls) if isinstance(typ, Narrow) else number(word, real, numpy)


def truth(ir: Builder, value: Value) -> Value:
    if isinstance(value.type, Boolean):
        return value if value.type is BOOL else boolean(value.part)
    if value.type is BIG:
        return boolean(integers.compare(ir, "ne", value, whole(0)))
    real = flags(value)[0] != "false"
    test = f"fcmp une double {value.part}, 0.0" if real else f"icmp ne i64 {value.part}, 0"
    return boolean(ir.let(test))


def rounded(ir: Builder, value: Value, how: str) -> Value:
    """An int from any number, by LLVM's function `how`."""
    if not is_number(value):
        ir.refuse(value)
    if flags(value)[0] == "false":
        return _as_int(ir, as_number(ir, value) if value.type is NUMPY_BOOL else value)
    x = llvm(ir, how, value.part)
    _check(ir, flags(value)[0], _is_rounded(ir, x))
    if _has_big_ints(ir):
        return integers.from_double(ir, x, llvm(ir, "fabs", x))
    return Value(INT, [ir.exact(x, 2.0**63)])


@intrinsic_for(divmod)
def _divmod(ir: Builder, a: Value, b: Value, /) -> Value:
    def one(a: Value, b: Value) -> Value:
        if not (is_number(a) and is_number(b)):
            ir.fail(Cause.CALL, "divmod")
        return tuple_of(*(binary(ir, f, a, b) for f in (operator.floordiv, operator.mod)))

    return ir.split(a, lambda a: ir.split(b, lambda b: one(a, b)))
