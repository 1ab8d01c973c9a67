"""Put an answer's exception into words, with the learner's own line."""

from collections.abc import Collection
from typing import Any

import rtedu
from rtedu.checks.explaining.frames import about_none, running_loop
from rtedu.engine.errors import learners_line, summary
from rtedu.engine.language import tr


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
    evidence += f"\n    {summary(error, 300)}"
    unbound = type(error) is NameError and error.name
    if unbound in rtedu.__all__ and unbound not in barred:
        evidence += "\n" + tr("For the library's, add: from rtedu import {name}", name=unbound)
    return evidence, about_none(error)
