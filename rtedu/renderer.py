"""Render a whole picture, or take one sample of it in plain Python."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rtedu import tracers, validation
from rtedu.film import Film
from rtedu.image import Image
from rtedu.scene import Scene
from rtedu.shot import MAX_SAMPLES, MAX_SIDE, Shot
from rtedu.tracers import Tracer
from rtedu.vector import Vec3

WIDTH, HEIGHT = 480, 360
PATIENCE = 1.0  # seconds before a progress bar appears


def picture_size(width: int | None, height: int | None) -> tuple[int, int]:
    """Fill in a missing side, for a picture of the usual shape."""
    if width is None and height is not None:
        width = round(validation.whole("height", height, 1, MAX_SIDE) * WIDTH / HEIGHT)
    width = validation.whole("width", WIDTH if width is None else width, 1, MAX_SIDE)
    return width, round(width * HEIGHT / WIDTH) if height is None else height


def render(
    scene: Scene,
    tracer: Tracer = tracers.path,
    *,
    width: int | None = None,
    height: int | None = None,
    samples: int = 16,
    seed: int = 0,
    threads: int | None = None,
    sampler: str = "random",
) -> Image:
    """Average `tracer(scene, ray, rng)` over `samples` rays through each pixel.

    The picture is 480 by 360 unless told otherwise. A single sample goes through the pixel's
    centre; several go through random points of it. The same seed gives the same picture.
    `sampler="sobol"` spreads a pixel's samples evenly, for less noise from any tracer.
    """
    __tracebackhide__ = True
    film = _load_film(scene, tracer, width, height, samples, seed, threads, sampler)
    with _progress_bar(film, samples) as advance:
        film.add(samples, progress=advance)
    return _develop(film)


def render_until_interrupted(
    scene: Scene, tracer: Tracer, width: int, height: int, samples: int, seed: int, sampler: str
) -> tuple[Image, int]:
    """The same picture as from `render`, and its number of samples, which Ctrl-C may cut short.

    If not even one sample of each pixel was taken, that number is 0 and the rest is black.
    """
    film = _load_film(scene, tracer, width, height, samples, seed, None, sampler)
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
    seed: int,
    threads: int | None,
    sampler: str,
) -> Film:
    jitter = validation.whole("samples", samples, 1, MAX_SAMPLES) > 1
    return Film(
        scene, tracer, *picture_size(width, height),
        seed=seed, jitter=jitter, sampler=sampler, threads=threads, notify=_tell,
    )  # fmt: skip


def _develop(film: Film) -> Image:
    if notice := film.nan_notice():
        _tell(notice)
    film.total /= max(film.samples, 1)  # in place, since the film is finished with
    return Image(film.total)


def trace_pixel(
    scene: Scene,
    tracer: Tracer,
    x: int,
    y: int,
    *,
    width: int | None = None,
    height: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    sampler: str = "random",
) -> Vec3:
    """Trace one ray of a render in plain Python, where `print` and the debugger work.

    The ray goes through the centre of pixel (x, y), as in a render of one sample. Give `sample`,
    counting from 0, for that very sample of a render of several.
    """
    __tracebackhide__ = True
    shot = Shot(scene, tracer, *picture_size(width, height), seed, sample is not None, sampler)
    return shot.trace(*shot.place(x, y, sample or 0))


def _tell(notice: str) -> None:
    print(notice, file=sys.stderr, flush=True)


@contextmanager
def _progress_bar(film: Film, samples: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that counts samples. The bar shows only if the render takes a while."""
    total = film.shot.width * film.shot.height * samples
    began, done, bar = time.monotonic(), 0, None

    def advance(count: int) -> None:
        nonlocal done, bar
        done += count
        if bar is not None:
            bar.update(count)
        elif time.monotonic() - began > PATIENCE and done < total:
            from tqdm.auto import tqdm

            bar = tqdm(total=total, initial=done, unit=" samples", unit_scale=True, leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
