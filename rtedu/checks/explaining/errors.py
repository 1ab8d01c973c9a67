"""Put an answer's exception into words, with the learner's own line."""

import re
from collections.abc import Collection
from typing import Any

import rtedu
from rtedu.checks.explaining.frames import about_none, running_loop
from rtedu.checks.explaining.spelling import meant
from rtedu.engine.errors import learners_line, summary
from rtedu.engine.language import later, tr, translated

IMPORTS: dict[Any, str] = {"math": "import math", "np": "import numpy as np"} | {
    name: f"from math import {name}"
    for name in ("sqrt", "sin", "cos", "tan", "pi", "inf", "floor", "radians", "acos", "exp", "log")
}
MEANINGS = [
    (
        r"TypeError: '(float|int|bool|Vec3|tuple|list|numpy\.\w+)' object is not callable",
        later(
            "Brackets follow something that is not a function. Is a `*` missing, are the brackets "
            "too many, or has a variable taken a function's name?"
        ),
    ),
    (
        r"TypeError: .*'?NoneType",
        later("A value there is None. A function gives None if it ends without a `return`."),
    ),
    (
        r"UnboundLocalError",
        later("The function assigns to that name, but has not done so by the time it gets here."),
    ),
]


def diagnosis(error: BaseException) -> str:
    if isinstance(error, NotImplementedError):
        return "not-attempted"
    if isinstance(error, TimeoutError):
        return "timeout"
    return "endless-recursion" if isinstance(error, RecursionError) else "exception"


def account(
    error: BaseException, answer: Any, patience: float, barred: Collection[str]
) -> tuple[str, str]:
    """The evidence and a hint. `barred` has the names of the library's that it may not import."""
    line = learners_line(error)
    if isinstance(error, NotImplementedError):
        if line:
            return tr("There is still a NotImplementedError at {line}", line=line), ""
        return tr("There is still a NotImplementedError."), ""
    if isinstance(error, TimeoutError):
        hint = tr("Can every loop end? If so, it has too much work to do.")
        if line := running_loop(error, answer) or line:
            at = tr("It was stopped after {seconds:g} s at {line}", seconds=patience, line=line)
            return at, hint
        return tr("It was stopped after {seconds:g} s.", seconds=patience), hint
    if isinstance(error, RecursionError):
        if line:
            return tr("It calls itself until Python gives up at {line}", line=line), ""
        return tr("It calls itself until Python gives up."), ""
    evidence = (
        tr("It raises an exception at {line}", line=line) if line else tr("It raises an exception.")
    )
    # Newer Pythons add a guess of their own, in English.
    evidence += "\n    " + re.sub(r"\. Did you .*", "", summary(error, 300))
    unbound = type(error) is NameError and error.name
    if unbound in rtedu.__all__ and unbound not in barred:
        evidence += "\n" + tr("For the library's, add: from rtedu import {name}", name=unbound)
    elif unbound in IMPORTS:
        evidence += "\n" + tr("Add this above it: {statement}", statement=IMPORTS[unbound])
    elif unbound not in barred:
        return evidence, about_none(error) or meant(error) or _about_python(error)
    return evidence, ""


def _about_python(error: BaseException) -> str:
    """What Python's own message means, where a beginner cannot tell."""
    text = summary(error)
    return next((translated(hint) for pattern, hint in MEANINGS if re.match(pattern, text)), "")
