"""Intrinsics for `Rng`'s 64-bit arithmetic, and stand-ins for `random` and `np.random`.

Those two have one state for the whole process. In their place each sample gets a second stream.
"""

import random
from typing import Any

import numpy as np

from rtedu import rng
from rtedu.compiler.ir.builder import STAND_INS, Builder, intrinsic_for, stands_for
from rtedu.compiler.objects.numbers import as_word
from rtedu.compiler.types.lattice import FLOAT, INT
from rtedu.compiler.types.values import Value, double
from rtedu.engine import sobol, splitmix

STREAM = 5  # the word of the context that holds the second stream


def _signed(word: int) -> int:
    return word - 2**64 * (word >= 2**63)


@intrinsic_for(splitmix.step)
def _step(ir: Builder, state: Value, count: Value, /) -> Value:
    distance = ir.let(f"mul i64 {as_word(ir, count)}, {_signed(splitmix.STEP)}")
    return Value(INT, [ir.let(f"add i64 {as_word(ir, state)}, {distance}")])


@intrinsic_for(splitmix.scramble)
def _scramble(ir: Builder, state: Value, shift: Value, /) -> Value:
    bits = as_word(ir, state)
    for places, multiplier in splitmix.ROUNDS:
        bits = ir.let(f"xor i64 {bits}, {ir.let(f'lshr i64 {bits}, {places}')}")
        bits = ir.let(f"mul i64 {bits}, {_signed(multiplier)}")
    return Value(INT, [ir.let(f"lshr i64 {bits}, {shift.part}")])


@intrinsic_for(sobol.reverse_bits)
def _reverse_bits(ir: Builder, bits: Value, /) -> Value:
    turned = ir.extern("i64", "llvm.bitreverse.i64", f"i64 {as_word(ir, bits)}")
    return Value(INT, [ir.let(f"lshr i64 {turned}, 32")])


@intrinsic_for(random.random)
def _random(ir: Builder, /) -> Value:
    ir.program.unseeded = True
    place = ir.let(f"getelementptr i64, ptr %context, i64 {STREAM}")
    state = _step(ir, Value(INT, [ir.let(f"load i64, ptr {place}")]), ir.constant(1))
    ir.do(f"store i64 {state.part}, ptr {place}")
    bits = ir.let(f"sitofp i64 {_scramble(ir, state, ir.constant(11)).part} to double")
    return Value(FLOAT, [ir.let(f"fmul double {bits}, {double(2.0**-53)}")])


class _Stream(rng.Rng):
    """Gives the methods of `Rng` the second stream to draw from."""

    __slots__ = ()

    def __init__(self) -> None:
        pass

    def random(self) -> float:
        return random.random()


@stands_for(random.choice)
def _choice(seq: Any) -> Any:
    return seq[int(len(seq) * random.random())]


STAND_INS[random.uniform] = lambda a, b: _Stream().uniform(a, b)
STAND_INS[random.gauss] = lambda mu=0.0, sigma=1.0: _Stream().normal(mu, sigma)
STAND_INS[random.normalvariate] = STAND_INS[random.gauss]
STAND_INS[random.randint] = lambda a, b: _choice(range(a, b + 1))
STAND_INS[random.randrange] = lambda *bounds: _choice(range(*bounds))


def _many(draw: Any, a: Any, b: Any, size: Any) -> Any:
    if size is None:
        return draw(_Stream(), a, b)
    made = np.zeros(size)
    for place in range(made.size):
        made.ravel()[place] = draw(_Stream(), a, b)
    return made


def _uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return _many(rng.Rng.uniform, float(low), float(high), size)


def _normal(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return _many(rng.Rng.normal, float(loc), float(scale), size)


for _name, _draw in {
    "uniform": _uniform,
    "normal": _normal,
    "random": lambda size=None: _uniform(size=size),
    "standard_normal": lambda size=None: _normal(size=size),
}.items():
    STAND_INS[getattr(np.random, _name)] = _draw
    intrinsic_for(getattr(np.random.Generator, _name))(
        lambda ir, _, *args, draw=_draw, **keywords: ir.apply(draw, *args, **keywords)
    )
STAND_INS[np.random.rand] = lambda *shape: _uniform(size=shape or None)
STAND_INS[np.random.randn] = lambda *shape: _normal(size=shape or None)
