"""SplitMix64: step a counter by an odd constant, then scramble it with shifts and multiplies."""

from typing import Any

TWISTER_WORDS = 624
STEP = 0x9E3779B97F4A7C15
ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
_MASK = 2**64 - 1

# The compiler has an intrinsic for `step` and for `scramble`, which works in 64-bit words.


def step(state: int, count: int) -> int:
    return state + count * STEP & _MASK


def scramble(bits: int, drop: int) -> int:
    """64 well-mixed bits, less the lowest `drop` of them."""
    for shift, multiplier in ROUNDS:
        bits = (bits ^ bits >> shift) * multiplier & _MASK
    return bits >> drop


def stream(seed: int, sample: int, index: int) -> int:
    """The 63-bit key, during one sample, of the shared generator with this `index`."""
    return scramble(step(scramble(step(scramble(step(index, 1), 1), seed), 1), sample), 1)


def twister_word(key: int, place: Any) -> Any:
    """A word of the Mersenne Twister's state for `key`. `place` may be an array of uint64."""
    return scramble(step(key, place + 1), 32)
