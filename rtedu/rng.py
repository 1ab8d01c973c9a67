"""Random numbers that are a function of (seed, pixel, sample, draw), so any sample replays."""

import math

from rtedu.engine.sobol import coordinate, shuffle
from rtedu.engine.splitmix import scramble, step


class Rng:
    """The `rng` that a tracer is given. Each sample of each pixel has a stream of its own.

    With `sobol`, the numbers are just as uniform, but a pixel's samples avoid each other.
    """

    __slots__ = ("_state", "_point", "_shuffled")

    def __init__(self, seed: int = 0, pixel: int = 0, sample: int = 0, sobol: bool = False) -> None:
        # With Sobol points a pixel's samples share one stream, which scrambles their point set.
        self._point = int(sample) if sobol else -1
        self._shuffled = -1  # the point whose second coordinate is due, if one is
        self._state = 0
        for part in (seed, pixel, 0 if sobol else sample):
            self._state = scramble(step(self._state, int(part) + 1), 0)

    def _bits(self) -> int:
        """53 random bits, as many as a float holds."""
        self._state = step(self._state, 1)
        return scramble(self._state, 11)

    def _sobol(self) -> float:
        # Each pair of draws takes the points in an order of its own, so no pair predicts another.
        index, second = self._shuffled, self._shuffled >= 0
        if not second:
            index = shuffle(self._point, self._bits())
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
