"""Scrambled Sobol points in the unit square, one coordinate at a time, from 32-bit integers.

The method is Burley's "Practical Hash-based Owen Scrambling" (2020).
"""

import numpy as np

from rtedu.engine.arrays import read_only

_MASK = 2**32 - 1

# The first pairs of draws take each run of 256 points in these orders, so that two pairs together
# are more even than in random orders. A row has what each bit of an index becomes, and keeps that
# bit as its highest. The rows come from a random search for the least variance of the products of
# two pairs' functions, at 4 to 256 points, in which early and neighbouring pairs counted most.
_MATRICES = np.array([
    [1, 2, 4, 8, 16, 32, 64, 128], [1, 3, 5, 12, 26, 61, 108, 159],
    [1, 3, 4, 9, 24, 37, 123, 132], [1, 3, 5, 13, 22, 55, 113, 135],
    [1, 3, 4, 14, 20, 42, 97, 152], [1, 3, 4, 10, 19, 51, 89, 229],
    [1, 2, 5, 8, 22, 34, 126, 139], [1, 3, 5, 12, 21, 58, 89, 190],
    [1, 2, 6, 9, 26, 34, 108, 208], [1, 3, 7, 14, 25, 47, 70, 228],
])  # fmt: skip
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_ORDERS = read_only(np.bitwise_xor.reduce(_MATRICES[:, None] * _BITS, axis=2).ravel(), np.uint8)
ORDERED_PAIRS = len(_MATRICES)


def reverse_bits(bits: int) -> int:
    return int(f"{bits:032b}"[::-1], 2)


def _scramble(bits: int, key: int) -> int:
    """Flip each bit or not, depending only on `key` and on the bits below it."""
    bits ^= bits * 0x3D20ADEA & _MASK
    bits = (bits + key & _MASK) * (key >> 32 | 1) & _MASK
    bits ^= bits * 0x05526C56 & _MASK
    return bits ^ bits * 0x53A22864 & _MASK


def shuffle(index: int, pair: int, key: int) -> int:
    """The index for pair number `pair`. The first 2^k points stay as evenly spread as they were."""
    if pair >= ORDERED_PAIRS:
        return _shuffled(index, key)
    low = int(_ORDERS[256 * pair + (index & 255)])
    return low if index < 256 else low ^ _shuffled(index & ~255, key) ^ _shuffled(0, key)


def _shuffled(index: int, key: int) -> int:
    return reverse_bits(_scramble(reverse_bits(index), key))


def coordinate(index: int, second: bool, key: int) -> float:
    """The first or second coordinate of point `index`. It is uniform when `key` is random."""
    if second:  # multiply the bits by Pascal's triangle, modulo 2
        index ^= index >> 16
        index ^= index >> 8 & 0x00FF00FF
        index ^= index >> 4 & 0x0F0F0F0F
        index ^= index >> 2 & 0x33333333
        index ^= index >> 1 & 0x55555555
    return reverse_bits(_scramble(index, key)) * 2.0**-32
