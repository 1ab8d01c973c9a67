"""Adaptive sampling: a tile of the picture gets samples until its noise is low enough."""

from typing import NamedTuple

import numpy as np

from rtedu.image import GAMMA

TILE = 16  # pixels along a side. Each of its four quarters has to be clean.
FEWEST = 16  # samples, before which no tile is judged
LEAST_SHARE = 1 / 8  # of the picture's mean number of samples, which every tile gets
FORESIGHT = 64  # times its samples is the most that a tile is expected to need, despite fireflies
DARKEST = 0.01  # Gamma's slope is endless at black, so a darker pixel counts as this bright.


def tile_noise(half: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The noise of each tile of the picture `whole`, given that of the first `half` of its samples.

    The two differ by about the error of `whole`. Noise is the root mean square of that error as
    a screen shows it, from 0 to 1. Above white it is relative, since a tone curve may show that.
    """
    with np.errstate(all="ignore"):
        light = np.maximum(np.abs(whole), DARKEST)
        slope = np.minimum(light, 1) ** (1 / GAMMA) / (GAMMA * light)
        squares = np.nan_to_num(((whole - half) * slope) ** 2, posinf=0).mean(axis=2)
    sizes = _reduced(np.add, np.ones_like(squares), TILE // 2)
    return np.sqrt(_reduced(np.maximum, _reduced(np.add, squares, TILE // 2) / sizes, 2))


def _reduced(operation: np.ufunc, values: np.ndarray, side: int) -> np.ndarray:
    for axis in 0, 1:
        values = operation.reduceat(values, np.arange(0, values.shape[axis], side), axis)
    return values


class Stage(NamedTuple):
    """The tiles that are still noisy are to have `samples`: 8, 12, 16, 24, 32, 48 and so on."""

    samples: int
    goal: int | np.ndarray  # for each pixel
    pictures: tuple[np.ndarray, ...] = ()  # at the end of the last two stages

    def next(self, total: np.ndarray, noise: float) -> "Stage | None":
        """Call this with the sums once the goal is reached. None if every tile is clean."""
        height, width, _ = total.shape
        with np.errstate(over="ignore"):
            picture = (total / self.samples).astype(np.float32)
        noisy = np.broadcast_to(self.goal, (height, width)) == self.samples
        if self.samples >= FEWEST:
            excess = (tile_noise(self.pictures[0], picture) / noise) ** 2
            tiles = self._go_on(excess, np.broadcast_to(self.goal, noisy.shape)[::TILE, ::TILE])
            noisy = noisy & tiles.repeat(TILE, 0).repeat(TILE, 1)[:height, :width]
        if not noisy.any():
            return None
        samples = self.samples * 3 // 2 if self.samples.bit_count() == 1 else self.samples * 4 // 3
        goal = np.where(noisy, samples, self.goal).astype(np.int32)
        return Stage(samples, goal, (*self.pictures[-1:], picture))

    def _go_on(self, excess: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Which tiles need more. `excess` is each one's variance over the variance that is wanted.

        A tile that would stop far below the picture's mean is held to a stricter limit. That
        costs little, and lets it meet rare paths that its first samples missed.
        """
        needed = np.minimum(self.samples * excess, FORESIGHT * self.samples)
        mean = float(np.mean(np.where(counts == self.samples, needed, counts)))
        return (excess > min(1, self.samples / max(mean, 1))) | (self.samples < LEAST_SHARE * mean)


FIRST = Stage(FEWEST // 2, FEWEST // 2)
