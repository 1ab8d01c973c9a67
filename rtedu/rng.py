"""Random numbers that are a function of (seed, pixel, sample, draw), so any sample replays."""

import math
from typing import Any

from rtedu.engine.sobol import ORDERED_PAIRS, coordinate, shuffle
from rtedu.engine.splitmix import scramble, step


class Rng:
    """The `rng` that a tracer is given. Each sample of each pixel has a stream of its own.

    With `sobol`, the numbers are just as uniform, but a pixel's samples avoid each other.
    """

    __slots__ = ("_state", "_point", "_pair", "_shuffled", "_spare")

    def __init__(self, seed: int = 0, pixel: int = 0, sample: int = 0, sobol: bool = False) -> None:
        # With Sobol points a pixel's samples share one stream, which scrambles their point set.
        self._point = int(sample) if sobol else -1
        self._shuffled = -1  # the point whose second coordinate is due, if one is
        self._pair = 0  # how many pairs of coordinates have been begun
        self._spare = -1.0  # a number that was put back, if one was
        self._state = 0
        for part in (seed, pixel, 0 if sobol else sample):
            self._state = scramble(step(self._state, int(part) + 1), 0)

    def _bits(self) -> int:
        """53 random bits, as many as a float holds."""
        self._state = step(self._state, 1)
        return scramble(self._state, 11)

    def _sobol(self) -> float:
        if self._spare >= 0:
            number, self._spare = self._spare, -1.0
            return number
        # Each pair of draws takes the points in an order of its own, so no pair predicts another.
        index, second = self._shuffled, self._shuffled >= 0
        if not second:
            index = shuffle(self._point, self._pair, self._bits())
            self._pair += 1
        self._shuffled = -1 if second else index
        return coordinate(index, second, self._bits())

    def random(self) -> float:
        """A number drawn uniformly from [0, 1)."""
        return self._bits() * 2.0**-53 if self._point < 0 else self._sobol()

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """A number drawn uniformly from [low, high)."""
        return low + (high - low) * self.random()

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """A number from the Gaussian with mean `loc` and standard deviation `scale`."""
        radius = math.sqrt(-2 * math.log(1 - self.random()))  # Box-Muller
        return loc + scale * radius * math.cos(2 * math.pi * self.random())


def put_back(number: float, rng: Any) -> None:
    """Make `number`, which is uniform and not yet used, the next draw of a Sobol `rng`.

    A choice uses only a part of a draw. What comes next stays evenly spread if it gets the rest.
    """
    if type(rng) is Rng and rng._point >= 0:
        rng._spare = min(number, 1 - 2.0**-53)


def fork(rng: Any) -> Any:
    """Numbers for a side task. However many it draws, the pairs of a Sobol `rng` stay in step."""
    if type(rng) is not Rng or rng._point < 0:
        return rng
    side = object.__new__(Rng)
    side._state, side._point, side._pair = rng._bits(), rng._point, ORDERED_PAIRS
    side._shuffled, side._spare = -1, -1.0
    return side
