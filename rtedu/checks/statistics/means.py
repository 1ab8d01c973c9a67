"""The means of a noisy picture's regions, and how far noise may take them."""

from typing import NamedTuple

import numpy as np

from rtedu.checks.sampling import WIDTH

REGION = 16  # pixels along a side


class Means(NamedTuple):
    """The mean colour of a whole picture, then of each region, and the variance of each mean."""

    value: np.ndarray
    variance: np.ndarray
    picture: np.ndarray
    pixels: int  # in one region

    @classmethod
    def of(cls, samples: np.ndarray, regions: bool) -> "Means":
        count, height, width, _ = samples.shape
        side = REGION * width // WIDTH

        def averages(pixels: np.ndarray) -> np.ndarray:
            blocks = pixels.reshape(height // side, side, width // side, side, 3)
            each = blocks.mean(axis=(1, 3)).reshape(-1, 3)
            return np.vstack([each.mean(axis=0), *(each if regions else [])])

        picture = samples.mean(axis=0)
        variance = averages(samples.var(axis=0, ddof=1)) / count
        variance[0] /= width * height
        variance[1:] /= side**2
        full_size = picture.repeat(WIDTH // width, axis=0).repeat(WIDTH // width, axis=1)
        return cls(averages(picture), variance, full_size, side**2)

    def margin(self, other: "Means", alpha: float) -> np.ndarray:
        """How far noise may part each pair of means, with `alpha` shared among them all."""
        from scipy import stats

        # A region's variance has at least one degree of freedom from each of its pixels.
        t = stats.t.isf(alpha / 2 / self.value.size, self.pixels)
        # A run that misses some rare bright samples is both too dark and too sure of itself.
        shortfall = np.maximum(1, other.value / np.where(self.value > 0, self.value, np.inf))
        return t * np.sqrt(shortfall * self.variance + other.variance)

    def excess(self, other: "Means", alpha: float, floor: float) -> np.ndarray:
        """Each difference, as a multiple of what is allowed."""
        allowed = self.margin(other, alpha) + floor * np.abs(other.value) + 1e-6
        return np.abs(self.value - other.value) / allowed
