"""Each pixel's sum and count of samples, which stay true to each other through an interrupt."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rtedu.compiler.fallback import Outcome
from rtedu.engine import validation
from rtedu.image import Image


class Job(NamedTuple):
    """Some samples of a run of pixels, which are counted row by row."""

    pixels: range
    samples: range

    @property
    def size(self) -> int:
        return len(self.pixels) * len(self.samples)


class Tally:
    """A job adds into `total` between `begin` and `commit`. `settled` undoes unfinished ones."""

    def __init__(self, width: int, height: int) -> None:
        self.total = np.zeros((height, width, 3))
        self.counts = np.zeros((height, width), np.int32)
        self.bad_samples = 0  # how many were NaN or infinite
        self.first_bad: tuple[int, int] | None = None  # (pixel, sample)
        self._before: dict[Job, np.ndarray | int] = {}

    def jobs(self, goal: int | np.ndarray, size: int, fewest: int) -> Iterator[Job]:
        """What brings each pixel up to its goal, in jobs of about `size` samples."""
        have = self.counts.ravel()
        want = np.broadcast_to(goal, self.counts.shape).ravel() if np.ndim(goal) else None
        differs = have[1:] != have[:-1]
        if want is not None:
            differs |= want[1:] != want[:-1]
        starts = np.concatenate([[0], np.flatnonzero(differs) + 1])
        goals = np.full(len(starts), goal) if want is None else want[starts]
        runs = np.stack([starts, np.append(starts[1:], have.size), have[starts], goals], axis=1)
        for start, stop, first, last in runs[runs[:, 2] < runs[:, 3]].tolist():
            step = max(1, min(size // (last - first), have.size // fewest))
            for pixel in range(start, stop, step):
                yield Job(range(pixel, min(pixel + step, stop)), range(first, last))

    def begin(self, job: Job) -> None:
        sums = self.total.reshape(-1, 3)[job.pixels.start : job.pixels.stop]
        self._before[job] = sums.copy() if job.samples.start else 0

    def commit(self, job: Job, *outcomes: Outcome) -> None:
        self.counts.ravel()[job.pixels.start : job.pixels.stop] = job.samples.stop
        del self._before[job]
        for outcome in outcomes:
            self.bad_samples += outcome.bad_samples
            self.first_bad = min(filter(None, (self.first_bad, outcome.first_bad)), default=None)

    def settled(self) -> "Tally":
        """A copy that has only the finished jobs. No thread that is still running writes to it."""
        copy = Tally(*self.counts.shape[::-1])
        copy.total[:], copy.counts[:] = self.total, self.counts
        copy.bad_samples, copy.first_bad = self.bad_samples, self.first_bad
        # This is read after the sums, so it lists every job that can have added to them.
        for (pixels, samples), before in self._before.copy().items():
            copy.total.reshape(-1, 3)[pixels.start : pixels.stop] = before
            copy.counts.ravel()[pixels.start : pixels.stop] = samples.start
        return copy

    def image(self, every: int = 1, *, in_place: bool = False) -> Image:
        """The mean of each pixel, or of one in `every` each way. `in_place` uses up the sums."""
        total, counts = self.total[::every, ::every], self.counts[::every, ::every]
        if counts.min() == (most := counts.max()):
            counts, divisor = np.broadcast_to(most, counts.shape), max(most, 1)
        else:
            counts, divisor = counts.copy(), np.maximum(counts, 1)[..., None]
        image = Image(np.divide(total, divisor, out=total if in_place else None))
        validation.set_fields(image, sample_counts=counts)
        return image
