"""Find out whether an answer is, or calls, the library's function that it is meant to replace."""

import sys
from collections.abc import Sequence
from types import FrameType, FunctionType
from typing import Any

from rtedu.checks.exercise import Wrong
from rtedu.engine.language import tr
from rtedu.usercode.reach import reached

WATCHED_EVENTS = 5000  # watching calls slows an answer down, so only its first ones are watched


def named_by(answer: Any, library: Sequence[Any]) -> str:
    """The name of the first of `library` that the answer names, however indirectly, or ""."""
    function = getattr(answer, "func", answer)
    named = reached(function) if isinstance(function, FunctionType) else ()
    return next((each.__qualname__ for each in library if each in named), "")


class Watch:
    """Sees the calls that no name gives away: through a local import, a method or a dict."""

    def __init__(self, library: Sequence[Any]) -> None:
        self._names = {id(f.__code__): f.__qualname__ for f in library if hasattr(f, "__code__")}
        self._events = WATCHED_EVENTS if self._names else 0
        self.borrowed = ""  # the name of the first that was called

    def call(self, function: Any, args: Sequence[Any], options: dict[str, Any]) -> Any:
        if self._events <= 0 or sys.getprofile() is not None:
            return function(*args, **options)
        try:
            sys.setprofile(self._see)
            return function(*args, **options)
        finally:
            sys.setprofile(None)

    def _see(self, frame: FrameType, event: str, argument: Any) -> None:
        self.borrowed = self.borrowed or self._names.get(id(frame.f_code), "")
        self._events -= 1
        if self._events <= 0:
            sys.setprofile(None)


class RemoteWatch:
    """The same, for a function of the judge's that reaches the answer through `link`."""

    def __init__(self, link: Any, library: Sequence[Any]) -> None:
        self._link, self._watch = link, link.run(Watch, library)
        self.borrowed = ""

    def call(self, function: Any, args: Sequence[Any], options: dict[str, Any]) -> Any:
        link = self._link
        outer, link.watch, link.borrowed = link.watch, self._watch, ""
        try:
            return function(*args, **options)
        finally:
            link.watch, self.borrowed = outer, self.borrowed or link.borrowed


def refusal(name: str) -> Wrong:
    return Wrong(
        "library-function",
        tr("This answer is, or calls, the library's own `{qualname}`.", qualname=name),
        tr(
            "That is the function that you are asked to write, so it earns nothing. If you "
            "have written your own, run its cell again: a later import may have taken over "
            "its name."
        ),
    )
