"""Get a picture's compiled tracer, and try it on a few samples before it is relied on."""

import math
import os
import time
from contextlib import redirect_stdout, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rtedu.compiler.fallback import Cause, Failure, Uncompilable
from rtedu.engine.console import Discard
from rtedu.engine.errors import summary
from rtedu.rendering.settings import RenderSettings
from rtedu.rendering.threads import in_threads
from rtedu.usercode.deadline import time_limit

if TYPE_CHECKING:
    from rtedu.compiler.kernel import Kernel

TRIED, REPLAYED = 128, 8  # samples in compiled code, and again in the interpreter
REPLAY_SECONDS = 0.25
COMPILER_STACK = 64 * 2**20  # bytes, for the one thread that compiles, which recurses deeply

Sample = tuple[int, np.ndarray]  # a pixel, and its first sample's colour


def compile_tracer(
    settings: RenderSettings, change: Failure | None = None, mark: Any = None
) -> "Kernel | Failure":
    """The compiled tracer, or why the interpreter has to do.

    If it makes a `change` to something shared, it is compiled again with that as scratch space.
    """
    with in_threads(
        partial(_compile, mark=mark), [settings], 1, stack_bytes=COMPILER_STACK
    ) as results:
        [made] = filter(None, results)
    if isinstance(made, Failure) or made.compiled.trusted:
        return made
    made.compiled.change = change or made.compiled.change
    finished, failures = _try(made, settings)
    for failure in failures:
        if failure.cause is Cause.CHANGE and failure.subject in made.offers:
            return compile_tracer(settings, failure, made.offers[failure.subject])
    for failure in failures:
        if not failure.cause.is_local or len(failures) > len(finished) // 3:
            return failure
    if not made.unseeded and not _agrees(settings, finished):
        return Failure(Cause.DISAGREES)
    made.compiled.trusted = len(finished) >= REPLAYED
    return made


def _compile(settings: RenderSettings, mark: Any) -> "Kernel | Failure":
    try:
        from rtedu.compiler.kernel import Kernel

        return Kernel(settings, mark)
    except Uncompilable as error:
        return error.failure
    except Exception as error:
        if os.environ.get("RTEDU_DEBUG"):
            raise
        return Failure(Cause.FAULT, summary(error, 200).splitlines()[0])


def _try(kernel: "Kernel", settings: RenderSettings) -> tuple[list[Sample], list[Failure]]:
    """Samples from all over the picture, for a fifth of a second at most."""
    count, stop = settings.width * settings.height, np.zeros(1, np.uint8)
    total = np.zeros((count, 3))
    pixels = dict.fromkeys(int(k * 0.6180339887 % 1 * count) for k in range(1, TRIED + 1))
    finished: list[Sample] = []
    failures: list[Failure] = []

    def work(_: Any) -> None:
        for pixel in pixels:
            outcome = kernel.run(range(pixel, pixel + 1), range(1), total, stop)
            if stop[0]:
                return
            failures.extend(failure for *_, failure in outcome.left)
            if not (outcome.left or outcome.bad_samples):
                finished.append((pixel, total[pixel]))

    began = time.monotonic()
    with in_threads(work, [1], 1, lambda: stop.fill(1)) as results:
        for _ in results:
            if time.monotonic() - began > 0.2:
                break
    return list(finished), list(failures)


def _agrees(settings: RenderSettings, samples: list[Sample]) -> bool:
    """Rounding can send one path another way, so it takes two that differ to say no."""
    differing = 0
    discard: Any = Discard()
    with suppress(TimeoutError), redirect_stdout(discard), time_limit(REPLAY_SECONDS):
        for count, (pixel, compiled) in enumerate(samples):
            if differing > 1 or count >= REPLAYED * (1 + 3 * differing):
                break
            try:
                with np.errstate(all="ignore"):
                    color = settings.trace(pixel % settings.width, pixel // settings.width, 0)
            except Exception:
                return False
            pairs = zip((color.x, color.y, color.z), compiled, strict=True)
            differing += not all(math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-6) for a, b in pairs)
    return differing < 2
