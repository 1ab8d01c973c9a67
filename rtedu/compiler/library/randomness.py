"""Intrinsics for `Rng`'s arithmetic, and stand-ins for the generators of `random` and NumPy.

A generator that samples share is put into a state of its own for each sample, as
`rendering/generators.py` does in the interpreter. From then on it gives Python's values, since it
follows the same algorithms. `random.Random`'s methods are compiled from their own bytecode.
"""

import math
import operator
import random
from types import FunctionType
from typing import Any

import numpy as np

from rtedu.compiler.ir.builder import STAND_INS, Builder, intrinsic_for, out_of_line
from rtedu.compiler.objects import scratch
from rtedu.compiler.objects.numbers import as_word
from rtedu.compiler.types.lattice import BIG, INT
from rtedu.compiler.types.values import Value
from rtedu.engine import sobol, splitmix

_WORDS, _MASK = splitmix.TWISTER_WORDS, 2**32 - 1


def _low_word(ir: Builder, value: Value) -> str:
    def one(value: Value) -> Value:
        return Value(INT, [value.part if value.type is BIG else as_word(ir, value)])

    return ir.split(value, one).part


@intrinsic_for(splitmix.step)
def _step(ir: Builder, state: Value, count: Value, /) -> Value:
    distance = ir.let(f"mul i64 {_low_word(ir, count)}, {BIG.encode(splitmix.STEP)[0]}")
    return Value(INT, [ir.let(f"add i64 {_low_word(ir, state)}, {distance}")])


@intrinsic_for(splitmix.scramble)
def _scramble(ir: Builder, state: Value, shift: Value, /) -> Value:
    bits = _low_word(ir, state)
    for places, multiplier in splitmix.ROUNDS:
        bits = ir.let(f"xor i64 {bits}, {ir.let(f'lshr i64 {bits}, {places}')}")
        bits = ir.let(f"mul i64 {bits}, {BIG.encode(multiplier)[0]}")
    return Value(INT, [ir.let(f"lshr i64 {bits}, {shift.part}")])


@intrinsic_for(sobol.reverse_bits)
def _reverse_bits(ir: Builder, bits: Value, /) -> Value:
    turned = ir.extern("i64", "llvm.bitreverse.i64", f"i64 {as_word(ir, bits)}")
    return Value(INT, [ir.let(f"lshr i64 {turned}, 32")])


class _Generator:
    _start: Any

    @classmethod
    @out_of_line
    def shared(cls, index: int) -> Any:
        """This sample's own state for the shared generator with this `index`."""
        for number, generator in scratch.frame().generators:
            if number == index and isinstance(generator, cls):
                return generator
        frame, made = scratch.frame(), object.__new__(cls)
        made._start(splitmix.stream(frame.seed, frame.sample, index))
        frame.generators.append((index, made))
        return made


class _Twister(_Generator):
    """The Mersenne Twister. Its first words are worked out only as they are drawn."""

    def _start(self, key: int) -> None:
        self._key, self._at = key, 0
        self._words: Any = None
        self.gauss_next: float | None = None

    def _word(self) -> int:
        if self._at == _WORDS:
            self._twist()
        at, words, self._at = self._at, self._words, self._at + 1
        y = splitmix.twister_word(self._key, at) if words is None else int(words[at])
        y ^= y >> 11
        y ^= y << 7 & 0x9D2C5680
        y ^= y << 15 & 0xEFC60000
        return y ^ y >> 18

    @out_of_line
    def _double(self) -> float:
        return ((self._word() >> 5) * 2**26 + (self._word() >> 6)) * 2.0**-53

    @out_of_line
    def _twist(self) -> None:
        if (words := self._words) is None:
            words = np.zeros(_WORDS, np.int64)
            for at in range(_WORDS):
                words[at] = splitmix.twister_word(self._key, at)
        for at in range(_WORDS):
            y = words[at] & 2**31 | words[(at + 1) % _WORDS] & 2**31 - 1
            words[at] = words[(at + 397) % _WORDS] ^ y >> 1 ^ (y & 1) * 0x9908B0DF
        self._words, self._at = words, 0

    def _fill(self, word: int) -> Any:
        self._start(0)
        self._words, self._at = np.zeros(_WORDS, np.int64), _WORDS
        for at in range(_WORDS):
            self._words[at], word = word, 1812433253 * (word ^ word >> 30) + at + 1 & _MASK
        return self._words


class _Random(_Twister):
    stands_for, random = random.Random, _Twister._double

    def __init__(self, x: Any = None) -> None:
        self.seed(random.getrandbits(64) if x is None else x)

    @out_of_line
    def seed(self, a: Any = None) -> None:
        if not isinstance(a, int):
            raise TypeError  # The interpreter hashes other seeds.
        key = [abs(a) & _MASK]
        while rest := abs(a) >> 32 * len(key):
            key.append(rest & _MASK)
        words, at = self._fill(19650218), 1
        for k in range(2 * _WORDS - 1):
            last, j = words[at - 1] ^ words[at - 1] >> 30, k % len(key)
            if k < _WORDS:
                words[at] = (words[at] ^ last * 1664525) + key[j] + j & _MASK
            else:
                words[at] = (words[at] ^ last * 1566083941) - at & _MASK
            if (at := at + 1) == _WORDS:
                words[0], at = words[-1], 1
        words[0] = 2**31

    def getrandbits(self, k: int, /) -> int:
        if k < 0:
            raise ValueError
        bits = 0
        for done in range(0, k, 32):
            bits |= self._word() >> max(32 - k + done, 0) << done
        return bits


for _name, _method in vars(random.Random).items():
    if isinstance(_method, FunctionType) and not hasattr(_Random, _name) and "state" not in _name:
        setattr(_Random, _name, _method)


class _Arrays(_Generator):
    """What NumPy's two kinds of generator make of `_double`, `_normal` and `_below`."""

    _double: Any
    _normal: Any
    _below: Any

    def random(self, size: Any = None) -> Any:
        return _many(self._double, size)

    def standard_normal(self, size: Any = None) -> Any:
        return _many(self._normal, size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if not 0 <= float(high) - float(low) < math.inf:
            raise ValueError
        return float(low) + (float(high) - float(low)) * self.random(size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if scale < 0:
            raise ValueError
        return float(loc) + float(scale) * self.standard_normal(size)

    def choice(self, a: Any) -> Any:
        return self._integer(a) if isinstance(a, int) else np.array(a)[self._integer(len(a))]

    def _integer(self, low: int, high: int | None = None) -> int:
        low, high = (0, low) if high is None else (low, high)
        if not 0 < (count := operator.index(high) - operator.index(low)) < 2**31:
            raise ValueError
        return operator.index(low) + (self._below(count) if count > 1 else 0)


def _many(draw: Any, size: Any) -> Any:
    if size is None:
        return draw()
    made = np.zeros(size)
    for place in range(made.size):
        made.ravel()[place] = draw()
    return made


class _RandomState(_Twister, _Arrays):
    stands_for, random_sample, randint = np.random.RandomState, _Arrays.random, _Arrays._integer

    def __init__(self, seed: Any) -> None:
        self.seed(seed)

    def seed(self, seed: Any = None) -> None:
        if not 0 <= seed <= _MASK:
            raise ValueError
        self._fill(operator.index(seed))

    def _normal(self) -> float:
        """Marsaglia's polar method, which gives two at a time."""
        spare, self.gauss_next = self.gauss_next, None
        while spare is None:
            x, y = 2 * self._double() - 1, 2 * self._double() - 1
            if 0 < (square := x * x + y * y) < 1:
                scale = math.sqrt(-2 * math.log(square) / square)
                spare, self.gauss_next = scale * y, scale * x
        return spare

    def _below(self, count: int) -> int:
        while (bits := self._word() & (1 << (count - 1).bit_length()) - 1) >= count:
            pass
        return bits

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        return self.standard_normal(shape or None)


def _ziggurat(edge: float) -> list[float]:
    """The right edges of 256 layers of equal area under the bell curve, the base first."""
    height = math.exp(-(edge**2) / 2)
    area = edge * height + math.sqrt(math.pi / 2) * math.erfc(edge / math.sqrt(2))
    edges = [edge]
    while len(edges) < 255:
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + math.exp(-(edges[-1] ** 2) / 2))))
    return [area / height, *reversed(edges)]


_EDGES = _ziggurat(3.6541528853610088)


class _Pcg(_Arrays):
    """PCG64, which is what `np.random.default_rng` gives."""

    stands_for = np.random.Generator

    def _start(self, key: int) -> None:
        self._state, self._spare = key + 2**64, -1

    def integers(self, low: int, high: int | None = None) -> Any:
        return np.int64(self._integer(low, high))

    def _below(self, count: int) -> int:
        """Lemire's method, on one half of a word at a time."""
        while True:
            bits, self._spare = self._spare, -1
            if bits < 0:
                bits, self._spare = (word := self._word()) & _MASK, word >> 32 & _MASK
            if bits * count & _MASK >= 2**32 % count:
                return bits * count >> 32

    def _word(self) -> int:
        state = self._state * 0x2360ED051FC65DA44385DF649FCCF645 + splitmix.STEP & 2**128 - 1
        self._state, bits, turn = state, (state >> 64 ^ state) & 2**64 - 1, state >> 122 & 63
        return (bits >> turn | bits << (-turn & 63)) & 2**64 - 1

    @out_of_line
    def _double(self) -> float:
        return (self._word() >> 11 & 2**53 - 1) * 2.0**-53

    @out_of_line
    def _normal(self) -> float:
        while True:
            layer, size = (word := self._word()) & 255, word >> 9 & 2**52 - 1
            x, inner = size * 2.0**-52 * _EDGES[layer], 0.0 if layer == 1 else _EDGES[layer - 1]
            if x < inner:
                break
            while not layer:  # The base layer stands for the tail.
                x = -math.log1p(-self._double()) / inner
                if -2 * math.log1p(-self._double()) > x * x:
                    return -inner - x if size & 256 else inner + x
            top, bottom = math.exp(-inner * inner / 2), math.exp(-(_EDGES[layer] ** 2) / 2)
            if (top - bottom) * self._double() + bottom < math.exp(-x * x / 2):
                break
        return -x if word & 256 else x


GENERATORS = _Random, _RandomState, _Pcg
STAND_INS.update({cls.stands_for: cls for cls in GENERATORS})
_NUMPY = vars(np.random.mtrand)["_rand"]
STAND_INS[np.random.seed] = lambda seed=None: _NUMPY.seed(seed)
