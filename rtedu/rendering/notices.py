"""What a render tells the learner: slow lines, silent prints, stray randomness and NaN."""

import random
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rtedu.engine.errors import is_library, where
from rtedu.engine.language import tr, tr_n
from rtedu.rendering.pasting import trace_pixel_call
from rtedu.rendering.settings import RenderSettings
from rtedu.usercode.reach import look_up, mentions, reached


class Notice(str):
    """A notice's text. Code that treats some notices apart goes by the `topic`."""

    topic: str

    def __new__(cls, text: str, topic: str = "") -> "Notice":
        notice = super().__new__(cls, text)
        notice.topic = topic
        return notice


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


def about_code(settings: RenderSettings) -> dict[str, str]:
    """Notices about what the tracer calls, by topic: "print" and "random"."""
    notices = {}
    for value, place in _outside_values(settings.tracer):
        if value is print:
            middle = trace_pixel_call(settings, settings.width // 2, settings.height // 2, 0)
            notices["print"] = tr(
                "print is silent in a render, where it would run for every ray. To see "
                "what it prints for one pixel:\n    {middle}",
                middle=middle,
            )
        elif _escapes_seed(value):
            notices["random"] = tr(
                "Draw random numbers from the tracer's own `rng`, as in rng.random(). "
                "Others ignore the seed, so the picture cannot be repeated. See {place}",
                place=place,
            )
    return {topic: Notice(text, topic) for topic, text in notices.items()}


def about_nan(settings: RenderSettings, count: int, pixel: int, sample: int) -> str:
    """How many samples are not finite, and the call that takes the first of them again."""
    y, x = divmod(pixel, settings.width)
    found = tr_n(
        "1 sample is NaN or infinite, shown in magenta. The first is in pixel ({x}, {y}).",
        "{count:,} samples are NaN or infinite, shown in magenta. The first is in pixel "
        "({x}, {y}).",
        count,
        x=x,
        y=y,
    )
    again = tr("To take it again in plain Python:")
    return f"{found}\n{again}\n    {trace_pixel_call(settings, x, y, sample)}"
