"""Scrambled Sobol points in the unit square, one coordinate at a time, from 32-bit integers.

The method is Burley's "Practical Hash-based Owen Scrambling" (2020).
"""

_MASK = 2**32 - 1


def reverse_bits(bits: int) -> int:
    return int(f"{bits:032b}"[::-1], 2)


def _scramble(bits: int, key: int) -> int:
    """Flip each bit or not, depending only on `key` and on the bits below it."""
    bits ^= bits * 0x3D20ADEA & _MASK
    bits = (bits + key & _MASK) * (key >> 32 | 1) & _MASK
    bits ^= bits * 0x05526C56 & _MASK
    return bits ^ bits * 0x53A22864 & _MASK


def shuffle(index: int, key: int) -> int:
    """Another index, such that the first 2^k points stay as evenly spread as they were."""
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
