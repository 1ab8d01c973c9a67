"""Fill a film while somebody waits: with notices, a progress bar, and Ctrl-C."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rtedu.engine import validation
from rtedu.engine.language import tr
from rtedu.image import Image
from rtedu.rendering.film import Film
from rtedu.rendering.settings import MAX_SAMPLES, picture_size
from rtedu.scene import Scene
from rtedu.tracers import Tracer

PATIENCE = 1.0  # seconds before a progress bar appears


def render_film(
    scene: Scene,
    tracer: Tracer,
    width: int | None,
    height: int | None,
    samples: int,
    seed: int,
    threads: int | None,
    sampler: str,
) -> Image:
    """What `render` does."""
    __tracebackhide__ = True
    film = _load_film(
        scene, tracer, width, height, samples, seed=seed, threads=threads, sampler=sampler
    )
    with _progress_bar(film, samples) as advance:
        film.add(samples, progress=advance)
    return _develop(film)


def render_until_interrupted(
    scene: Scene, tracer: Tracer, width: int, height: int, samples: int, seed: int, sampler: str
) -> tuple[Image, int]:
    """The same picture as from `render`, and its number of samples, which Ctrl-C may cut short.

    If not even one sample of each pixel was taken, that number is 0 and the rest is black.
    """
    film = _load_film(scene, tracer, width, height, samples, seed=seed, sampler=sampler)
    whole, step = (film.total, 0), 1
    try:
        with _progress_bar(film, samples) as advance:
            while film.samples < samples:
                began = time.monotonic()
                film.add(min(step, samples - film.samples), progress=advance)
                whole = film.total.copy(), film.samples
                step *= 2 if time.monotonic() - began < PATIENCE else 1
    except KeyboardInterrupt:
        film.total, film.samples = whole
    return _develop(film), film.samples


def _load_film(
    scene: Scene,
    tracer: Tracer,
    width: int | None,
    height: int | None,
    samples: int,
    **options: Any,
) -> Film:
    jitter = validation.whole("samples", samples, 1, MAX_SAMPLES) > 1
    return Film(scene, tracer, *picture_size(width, height), jitter=jitter, notify=_tell, **options)


def _develop(film: Film) -> Image:
    if notice := film.nan_notice():
        _tell(notice)
    film.total /= max(film.samples, 1)  # in place, since the film is finished with
    return Image(film.total)


def _tell(notice: str) -> None:
    print(notice, file=sys.stderr, flush=True)


@contextmanager
def _progress_bar(film: Film, samples: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that counts samples. The bar shows only if the render takes a while."""
    total = film.settings.width * film.settings.height * samples
    began, done, bar = time.monotonic(), 0, None

    def advance(count: int) -> None:
        nonlocal done, bar
        done += count
        if bar is not None:
            bar.update(count)
        elif time.monotonic() - began > PATIENCE and done < total:
            from tqdm.auto import tqdm

            unit = " " + tr("samples")
            # disable=None keeps the bar out of log files and pipes, but not out of a notebook.
            bar = tqdm(
                total=total, initial=done, unit=unit, unit_scale=True, leave=False, disable=None
            )

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
