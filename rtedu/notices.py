"""What a render tells the learner: slow lines, silent prints, stray randomness and NaN."""

import io
import linecache
import random
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rtedu.reach import look_up, mentions, reached
from rtedu.shot import Shot

_LIBRARIES = (
    __file__.removesuffix("notices.py"),
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    "<frozen ",
)


class Discard(io.TextIOBase):
    """Where a learner's prints go when there would be one for every ray."""

    def write(self, text: str) -> int:
        return len(text)


def say(*lines: str) -> None:
    """Print. An old console may have no π or ×, which is no reason to fail."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))


def is_library(filename: str) -> bool:
    """Whether `filename` belongs to rtedu, to Python or to an installed package."""
    return filename.startswith(_LIBRARIES)


def where(filename: str, name: str, line: int) -> str:
    """A line of a function, by its number and, if the source is at hand, its text."""
    text = linecache.getline(filename, line).strip()
    return f"line {line}, in {name}" + (f":\n    {text}" if text else ".")


def learners_line(error: BaseException) -> str:
    """The innermost line of the learner's that `error` passed through, or "" if there is none."""
    frames = traceback.extract_tb(error.__traceback__)
    # A dataclass's generated methods have no file of their own.
    own = (f for f in reversed(frames) if not is_library(f.filename) and f.name[:2] != "__")
    last = next(own, None)
    return where(last.filename, last.name, last.lineno or 0) if last else ""


def _outside_values(tracer: Any) -> Iterator[tuple[Any, str]]:
    """Each value that the learner's functions take from outside, with the line that does."""
    function = getattr(tracer, "func", tracer)
    for helper in reached(function) if isinstance(function, FunctionType) else ():
        code = helper.__code__
        if is_library(code.co_filename):
            continue
        for (name, *attributes), line in mentions(code):
            try:
                value = look_up(helper, name)
                while attributes and isinstance(value, ModuleType) and value is not np.random:
                    value = getattr(value, attributes.pop(0))
            except (NameError, AttributeError):
                continue
            yield value, where(code.co_filename, helper.__name__, line)


def _escapes_seed(value: Any) -> bool:
    generators = random.Random, np.random.Generator, np.random.RandomState
    return value is np.random or isinstance(getattr(value, "__self__", value), generators)


def about_code(shot: Shot) -> dict[str, str]:
    """Notices about what the tracer calls, by topic: "print" and "random"."""
    notices = {}
    for value, place in _outside_values(shot.tracer):
        if value is print:
            notices["print"] = (
                "print is silent in a render, where it would run for every ray. To see what it "
                f"prints for one pixel:\n    {_replay(shot, shot.width // 2, shot.height // 2, 0)}"
            )
        elif _escapes_seed(value):
            notices["random"] = (
                "Draw random numbers from the tracer's own `rng`, as in rng.random(). Others "
                f"ignore the seed, so the picture cannot be repeated. See {place}"
            )
    return notices


def _replay(shot: Shot, x: int, y: int, sample: int) -> str:
    name = getattr(shot.tracer, "__name__", "")
    if getattr(shot.tracer, "__module__", "").startswith("rtedu.tracers"):
        name = f"tracers.{name}"
    settings = f"width={shot.width}, height={shot.height}"
    settings += f", sample={sample}" * shot.jitter + f", seed={shot.seed}" * (shot.seed != 0)
    settings += f', sampler="{shot.sampler}"' * shot.sobol
    return f"trace_pixel(scene, {name if name[-1:] not in '>' else 'tracer'}, {x}, {y}, {settings})"


def about_slowness(function: Any, line: int | None, seconds_per_sample: float) -> str:
    """Why the tracer runs in the interpreter, and what that costs."""
    if line is None:
        cause = f"Only plain functions compile, and this is a {type(function).__name__}."
    else:
        cause = f"Cannot compile {where(function.__code__.co_filename, function.__name__, line)}"
    advice = "Plain loops over numbers, tuples, Vec3s and spheres do compile."
    return f"{cause}\n{about_cost(seconds_per_sample)}\n{advice}"


def about_cost(seconds_per_sample: float) -> str:
    return (
        "The picture is the same, but the interpreter is some hundreds of times slower: "
        f"about {seconds_per_sample * 1e6:.0f} s for each million samples."
    )


def about_nan(shot: Shot, count: int, pixel: int, sample: int) -> str:
    """How many samples are not finite, and the call that takes the first of them again."""
    y, x = divmod(pixel, shot.width)
    subject = "1 sample is" if count == 1 else f"{count:,} samples are"
    return (
        f"{subject} NaN or infinite, shown in magenta. The first is in pixel ({x}, {y}).\n"
        f"To take it again in plain Python:\n    {_replay(shot, x, y, sample)}"
    )
