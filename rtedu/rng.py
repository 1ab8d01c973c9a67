"""Random numbers that are a function of (seed, pixel, sample, draw), so any sample replays."""

import math

# SplitMix64: step a counter by an odd constant, then scramble it with shifts and multiplies.
STEP = 0x9E3779B97F4A7C15
ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
_MASK = 2**64 - 1


def _scramble(bits: int) -> int:
    for shift, multiplier in ROUNDS:
        bits = (bits ^ bits >> shift) * multiplier & _MASK
    return bits


class Rng:
    """The `rng` that a tracer is given. Each sample of each pixel has a stream of its own."""

    __slots__ = ("_state",)

    def __init__(self, seed: int = 0, pixel: int = 0, sample: int = 0) -> None:
        self._state = 0
        for part in (seed, pixel, sample):
            self._state = _scramble(self._state + (int(part) + 1) * STEP & _MASK)

    def random(self) -> float:
        """A number drawn uniformly from [0, 1)."""
        self._state = self._state + STEP & _MASK
        return (_scramble(self._state) >> 11) * 2.0**-53

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """A number drawn uniformly from [low, high)."""
        return low + (high - low) * self.random()

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """A number from the Gaussian with mean `loc` and standard deviation `scale`."""
        radius = math.sqrt(-2 * math.log(1 - self.random()))  # Box-Muller
        return loc + scale * radius * math.cos(2 * math.pi * self.random())
