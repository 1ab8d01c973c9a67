"""A picture that gathers samples: compiled on every core if it can be, else interpreted."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from rtedu.compiler.fallback import Cause, Failure, Outcome
from rtedu.engine import validation
from rtedu.engine.console import Discard
from rtedu.engine.language import tr
from rtedu.image import Image
from rtedu.rendering import notices
from rtedu.rendering.fallback_notices import about_fallback
from rtedu.rendering.settings import MAX_SAMPLES, RenderSettings
from rtedu.rendering.threads import in_threads
from rtedu.rendering.vetting import agrees, compile_tracer
from rtedu.scene import NotANumber, Scene
from rtedu.tracers import Tracer, limits
from rtedu.usercode.deadline import stopwatch, time_limit
from rtedu.workers import MAX_THREADS, cores

if TYPE_CHECKING:
    from rtedu.compiler.kernel import Kernel

# Samples in one job: long beside the cost of handing it out, short beside a progress bar's step.
COMPILED_BATCH, INTERPRETED_BATCH = 100_000, 500
FEW_REPLAYS = 500  # samples left to the interpreter, which cost less than compiling again
MANY_REPLAYS = 5000  # samples left to the interpreter, which are worth a notice


class Film:
    """Call `add` for more samples and `image` to look. The tracer is compiled as it is now.

    Each pixel's samples are summed in order by one thread, so the picture depends on the seed
    and not on the number of threads, nor on how the samples were split between calls.
    """

    def __init__(
        self,
        scene: Scene,
        tracer: Tracer,
        width: int,
        height: int,
        *,
        seed: int = 0,
        jitter: bool = True,
        sampler: str = "random",
        threads: int | None = None,
        interpret: bool = False,
        notify: Callable[[str], Any] = lambda notice: None,
    ) -> None:
        self.settings = RenderSettings(scene, tracer, width, height, seed, jitter, sampler)
        threads = cores() if threads is None else threads
        self.threads = validation.whole("threads", threads, 1, MAX_THREADS)
        self.total = np.zeros((height, width, 3))  # each pixel's sum of samples
        self.samples = 0
        self.bad_samples = 0  # how many were NaN or infinite
        self.first_bad: tuple[int, int] | None = None  # (pixel, sample), counting row by row
        self._notify = notify
        self._remarks = notices.about_code(self.settings)
        for text in limits.notices(scene, tracer):
            self._remarks[text] = notices.Notice(text, "scene")
        self._kernel: Kernel | None = None
        self._failure: Failure | None = None  # why there is no kernel, until that has been told
        if not interpret:
            self._use(compile_tracer(self.settings, notify))
        self._replayed = 0  # samples that compiled code has left to the interpreter

    def _use(self, made: "Kernel | Failure") -> None:
        self._kernel, self._failure = (None, made) if isinstance(made, Failure) else (made, None)

    @property
    def compiled(self) -> bool:
        return self._kernel is not None

    def image(self) -> Image:
        """The mean of the samples so far."""
        return Image(self.total / max(self.samples, 1))

    def nan_notice(self) -> str | None:
        """If any sample is not finite, a notice that says how to take the first one again."""
        return self.first_bad and notices.about_nan(
            self.settings, self.bad_samples, *self.first_bad
        )

    def add(
        self,
        samples: int,
        *,
        timeout: float | None = None,
        progress: Callable[[int], Any] = lambda count: None,
    ) -> None:
        """Take `samples` more in each pixel, telling `progress` each count of samples taken.

        Raises what the tracer raises, or TimeoutError after `timeout` seconds. Either leaves the
        film part exposed, and of no more use.
        """
        __tracebackhide__ = True
        validation.whole("samples", samples, 1, MAX_SAMPLES)
        batch = range(self.samples, self.samples + samples)
        if self.samples == 0:
            for remark in self._remarks.values():
                self._notify(remark)
        while self._kernel and (
            failure := self._run_compiled(self._kernel, batch, timeout, progress)
        ):
            # Start again: with a program that gets through there, or else in the interpreter.
            remedies = self._kernel.remedies([failure])
            self._use(
                compile_tracer(self.settings, self._notify, remedies) if remedies else failure
            )
            self.total.fill(0)
            batch, self.bad_samples, self.first_bad = range(batch.stop), 0, None
        if self._kernel is None:
            with time_limit(timeout, stopwatch()):
                self._run_interpreted(batch, progress)
        self.samples += samples

    def _jobs(self, batch: range, size: int) -> Iterator[range]:
        pixels = self.settings.width * self.settings.height
        step = max(1, min(size // len(batch), pixels // (8 * self.threads)))
        return (range(first, min(first + step, pixels)) for first in range(0, pixels, step))

    def _count(self, outcome: Outcome) -> None:
        self.bad_samples += outcome.bad_samples
        self.first_bad = min(filter(None, (self.first_bad, outcome.first_bad)), default=None)

    def _run_compiled(
        self, kernel: "Kernel", batch: range, timeout: float | None, progress: Callable[[int], Any]
    ) -> Failure | None:
        """Returns the reason, if it turns out that the whole picture needs the interpreter."""
        __tracebackhide__ = True
        stop = np.zeros(1, np.uint8)
        elapsed = stopwatch()

        def work(pixels: range) -> tuple[range, Outcome]:
            return pixels, kernel.run(pixels, batch, self.total, stop)

        jobs = self._jobs(batch, COMPILED_BATCH)
        with in_threads(work, jobs, self.threads, lambda: stop.fill(1)) as results:
            for result in results:
                pixels, outcome = result or (range(0), Outcome())
                if outcome.left:
                    failure = outcome.left[-1][2]
                    many = not outcome.finished or self._replayed > FEW_REPLAYS
                    if failure.cause is Cause.CHANGE or (many and kernel.remedies([failure])):
                        return failure  # with no replay, which would make a change twice
                    with time_limit(timeout, stopwatch()), self._quiet():
                        self._replay(outcome.left)
                    if not outcome.finished:
                        return failure
                if timeout is not None and elapsed() > timeout:
                    raise TimeoutError(tr("still running after {timeout:g} s", timeout=timeout))
                self._count(outcome)
                progress(len(pixels) * len(batch))
        with time_limit(timeout, stopwatch()):
            return self._finish(kernel, batch)

    def _finish(self, kernel: "Kernel", batch: range) -> Failure | None:
        """Check a new picture against Python, and leave what samples share as Python would."""
        counts, width = kernel.counts(), self.settings.width
        right = batch.start > 0 or agrees(kernel, self.settings, self.total.size // 3 * len(batch))
        for pixel, sample in kernel.last_changes() if right else ():
            with self._quiet(), suppress(NotANumber):
                self.settings.trace(pixel % width, pixel // width, sample)
        for counter, before, added in counts:  # This also undoes what the replays have counted.
            counter.assign(before + added * right)
        return None if right else Failure(Cause.DISAGREES)

    def _replay(self, left: Sequence[tuple[int, int, Failure]]) -> None:
        """Take these samples in the interpreter, which raises any bug with its traceback."""
        __tracebackhide__ = True
        began = time.perf_counter()
        for pixel, sample, _ in left:
            places = range(pixel, pixel + 1), range(sample, sample + 1)
            self._count(self.settings.run(*places, self.total))
        before, self._replayed = self._replayed, self._replayed + len(left)
        if before < MANY_REPLAYS <= self._replayed:
            self._notify(about_fallback(left[-1][2], (time.perf_counter() - began) / len(left)))

    def _run_interpreted(self, batch: range, progress: Callable[[int], Any]) -> None:
        __tracebackhide__ = True
        pixels = self.settings.width * self.settings.height
        if self._failure is not None and self._failure.cause is not Cause.CHANGE:
            # A real bug also stops compiled code. Trying some pixels first shows it with no notice.
            with self._quiet():
                trial = range(0, pixels, pixels // 199 + 1)
                self.settings.run(trial, batch[:1], np.zeros_like(self.total))
        for job in self._jobs(batch, INTERPRETED_BATCH):
            began, count = time.perf_counter(), len(job) * len(batch)
            with self._quiet():
                self._count(self.settings.run(job, batch, self.total))
            if self._failure is not None:
                self._notify(about_fallback(self._failure, (time.perf_counter() - began) / count))
                self._failure = None
            progress(count)

    def _quiet(self) -> AbstractContextManager[Any]:
        discard: Any = Discard()
        return redirect_stdout(discard) if "print" in self._remarks else nullcontext()
