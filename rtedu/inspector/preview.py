"""The picture that the inspector shows, and the brightest sample of each of its pixels."""

import io
import itertools
import time
import traceback
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field

import numpy as np

from rtedu.engine.language import tr
from rtedu.rendering.film import Film
from rtedu.rendering.settings import RenderSettings
from rtedu.usercode.deadline import time_limit

PATIENCE = 5.0  # seconds for one sample of every pixel
SKETCH_TIME = 1.5  # seconds for the coarse picture that stands in for a failed render
UNTRACED = 0.2  # the grey of what the coarse picture did not reach

Place = tuple[int, int, int]  # x, y, sample


@dataclass
class Preview:
    """A render, or a coarse stand-in for one that failed."""

    pixels: np.ndarray
    brightest_sample: np.ndarray  # each pixel's, by its number. The first NaN counts as brightest
    brightness: np.ndarray | None = None  # that sample's r + g + b; None in a stand-in
    trouble: Place | None = None  # a sample that failed, or is NaN
    notices: list[str] = field(default_factory=list)


class Printout(io.StringIO):
    """Keeps the start of what a tracer prints, however long it goes on."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, 2000 - self.tell())])
        return len(text)


def render_preview(settings: RenderSettings, samples: int) -> Preview:
    """Render `settings` as `render` would. A tracer that fails still gets a picture."""
    notices: list[str] = []
    size = settings.width, settings.height
    film = Film(
        settings.scene, settings.tracer, *size,
        seed=settings.seed, jitter=settings.jitter, sampler=settings.sampler, notify=notices.append,
    )  # fmt: skip
    brightest_sample = np.zeros((settings.height, settings.width), int)
    brightest, before = np.full(brightest_sample.shape, -np.inf), np.zeros(brightest_sample.shape)
    for sample in range(samples):
        try:
            film.add(1, timeout=PATIENCE)
        except Exception as error:
            return _sketch(settings, error, notices)
        with np.errstate(invalid="ignore", over="ignore"):
            after = np.einsum("yxc->yx", film.total)
            brightness, before = after - before, after
        brightness[~np.isfinite(brightness)] = np.inf
        brightest_sample[brightness > brightest] = sample
        np.maximum(brightest, brightness, out=brightest)

    trouble = None
    if film.first_bad is not None:
        y, x = divmod(film.first_bad[0], settings.width)
        trouble = x, y, film.first_bad[1]
    # The widget shows what the tracer prints, so the render's advice on that does not apply.
    notices = [notice for notice in notices if getattr(notice, "topic", "") != "print"]
    return Preview(film.image().pixels, brightest_sample, brightest, trouble, notices)


def _failed_at(error: Exception) -> Place | None:
    """The sample that the interpreter was taking when it raised `error`."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code is RenderSettings.trace.__code__:
            return frame.f_locals["x"], frame.f_locals["y"], frame.f_locals["sample"]
    return None


def _sketch(settings: RenderSettings, error: Exception, notices: list[str]) -> Preview:
    """Trace ever finer blocks in the interpreter until time is up. Failures come out as NaN."""
    pixels = np.full((settings.height, settings.width, 3), UNTRACED)
    slow = isinstance(error, TimeoutError)
    trouble = None if slow else _failed_at(error)
    sizes = [2**power for power in reversed(range(max(pixels.shape).bit_length()))]
    x = y = size = 0
    began = time.monotonic()
    with suppress(TimeoutError), redirect_stdout(Printout()), time_limit(SKETCH_TIME):
        for size in sizes:
            for y, x in itertools.product(
                range(0, settings.height, size), range(0, settings.width, size)
            ):
                began = time.monotonic()
                try:
                    pixels[y : y + size, x : x + size] = tuple(settings.trace(x, y, 0))
                except Exception:
                    pixels[y : y + size, x : x + size] = np.nan
    if time.monotonic() - began > SKETCH_TIME / 3:  # stuck in this pixel
        pixels[y : y + size, x : x + size] = np.nan
        trouble = trouble or (x, y, 0)

    brightest_sample = np.zeros(pixels.shape[:2], int)
    if trouble is not None:
        x, y, sample = trouble
        pixels[y, x], brightest_sample[y, x] = np.nan, sample
    if slow:
        notice = tr(
            "The render took over {patience:g} s a sample, so this is a coarse picture, "
            "magenta where the tracer fails.",
            patience=PATIENCE,
        )
    else:
        notice = tr(
            "The render raised {kind}, so this is a coarse picture, magenta where the "
            "tracer fails.",
            kind=type(error).__name__,
        )
    return Preview(pixels, brightest_sample, None, trouble, [notice, *notices])
