"""Take many independent samples from a learner's code, compiled if it can be."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from rtedu.checks.exercise import Wrong
from rtedu.checks.trial import Trial
from rtedu.checks.values import NAN_HINT
from rtedu.engine import notices
from rtedu.engine.film import Film
from rtedu.scene import NotANumber, Scene

WIDTH, HEIGHT = 64, 48
SLOWEST_LAYER = 1.2  # seconds
UNSEEDED = "Draw from the `rng` that is given, and a seed will repeat a result."
INTERPRETED = "This answer runs only in the interpreter, so it was judged on fewer samples."


def layers(
    film: Film, count: int, seconds: float = np.inf, timeout: float | None = None
) -> np.ndarray:
    """`count` one-sample pictures, stacked; fewer, but at least two, if `seconds` run out."""
    totals, began = [film.total.copy()], time.monotonic()
    while len(totals) <= count and (len(totals) <= 2 or time.monotonic() - began < seconds):
        film.add(1, timeout=timeout)
        totals.append(film.total.copy())
    return np.diff(totals, axis=0)


def _film(trial: Trial, scene: Scene, tracer: Callable[..., Any]) -> Film:
    """A film of full size, or with its sides halved once or twice if the tracer is very slow."""
    film = Film(scene, tracer, WIDTH, HEIGHT, seed=trial.new_seed())
    if film.compiled:
        return film
    pixels, began = range(0, WIDTH * HEIGHT, 97), time.monotonic()
    with trial.timed():
        film.settings.run(pixels, range(1), np.zeros_like(film.total))
    seconds = (time.monotonic() - began) / len(pixels) * WIDTH * HEIGHT
    shrink = next((k for k in (1, 2) if seconds / k**2 < SLOWEST_LAYER), 4)
    return Film(scene, tracer, WIDTH // shrink, HEIGHT // shrink, seed=film.settings.seed)


def take(
    trial: Trial, scene: Scene, tracer: Callable[..., Any], counts: tuple[int, int], share: float
) -> np.ndarray:
    """Samples of shape (layers, height, width, 3), in `share` of the time that is left.

    `counts` gives the number of layers for compiled code, then for interpreted code.
    """
    try:
        film = _film(trial, scene, tracer)
        count = counts[0] if film.compiled else counts[1] * (WIDTH // film.settings.width) ** 2
        samples = layers(film, count, share * trial.sampling_time(), trial.patience)
    except Wrong:
        raise
    except (Exception, SystemExit) as error:
        raise trial.blame(error) from None
    if not film.compiled:
        trial.notes.add(INTERPRETED)
    if "random" in notices.about_code(film.settings):
        trial.notes.add(UNSEEDED)
    if film.first_bad is None:
        return samples

    evidence = f"{film.bad_samples:,} of {samples[..., 0].size:,} samples are NaN or infinite."
    y, x = divmod(film.first_bad[0], film.settings.width)
    try:  # Compiled code carries NaN along, where the interpreter may stop at the guilty line.
        with trial.timed():
            film.settings.trace(x, y, film.first_bad[1])
    except (NotANumber, ArithmeticError, ValueError, TypeError) as error:
        evidence += f"\nThe first was taken again in plain Python. {trial.blame(error).evidence}"
    raise Wrong("nan", evidence, NAN_HINT)
