"""Put the slips of an answer's source at the head of its verdict."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from rtedu.checks.explaining.wording import READ
from rtedu.checks.lint.classes import of_method
from rtedu.checks.lint.expressions import of_expressions
from rtedu.checks.lint.flow import of_flow
from rtedu.checks.lint.meanings import Meanings
from rtedu.checks.marking import NO_CREDIT, SLIPS_OF_PYTHON
from rtedu.checks.remote.beside import beside, is_remote
from rtedu.checks.remote.handles import Escaped
from rtedu.checks.result import Result
from rtedu.checks.search.source import Place, definition, listing
from rtedu.usercode.copies import Copy

MOST = 3
Finding = tuple[str, str, Place]  # a diagnosis, a hint, and where


def findings(answer: Any, error: str, sound: Callable[[], Collection[str]]) -> list[Finding]:
    """The first few, outside the helpers that `sound` names. `error` is as for `Meanings`."""
    found: list[Finding] = []
    # In grading the rows come from the learner's process, and no fault there may cost a mark.
    with suppress(Exception, Escaped):
        for name, hint, file, function, line, first, last in beside(_rows, answer, error)[:20]:
            span = range(int(first), int(last) + 1)
            if name in READ:
                place = Place(str(file), str(function), int(line), span)
                found.append((str(name), str(hint)[:500], place))
        own = getattr(answer, "__name__", "")
        if any(place.function.partition(".")[0] != own for *_, place in found):
            passing = sound()
            found = [each for each in found if each[2].function.partition(".")[0] not in passing]
    return found[:MOST]


def _rows(answer: Any, error: str) -> list[tuple[Any, ...]]:
    rows = []
    for function in {id(f.__code__): f for f in Copy(answer).functions}.values():
        code = function.__code__
        if tree := definition(code):
            where = code.co_filename, code.co_qualname.rpartition("<locals>.")[2]
            names = Meanings(function, tree, error)
            found = chain(of_flow(tree), of_expressions(names), of_method(names))
            by_line = {line: (name, hint) for name, line, hint in found}
            span = tree.lineno, tree.end_lineno
            rows += [(*by_line[line], *where, line, *span) for line in sorted(by_line)]
    return rows


def linted(result: Result, answer: Any, sound: Callable[[], Collection[str]]) -> Result:
    """`result`, with any slips in place of the causes that were inferred from behaviour.

    A slip can make an answer behave like any mistake of method, so those wait until it is fixed.
    """
    if result.passed or result.diagnosis in {*NO_CREDIT, "wrong-helper"} or not callable(answer):
        return result
    if not (found := findings(answer, result.evidence if result.exception else "", sound)):
        return result
    names, hints, places = zip(*found, strict=True)
    if is_remote(answer):  # the judge opens no file that a learner names, so the explainer lists it
        places = ()
    seen = [name for name in result.diagnoses if name in SLIPS_OF_PYTHON]
    parts = tuple(
        part._replace(diagnosis=names[0]) if part.diagnosis not in (None, *seen) else part
        for part in result.parts
    )
    return replace(
        result,
        parts=parts,
        diagnoses=tuple(dict.fromkeys((*seen, *names))),
        hints=hints,
        hints_first=True,
        lines=tuple(place.line for place in places),
        listing=listing(places),
        lesson="",
        section="",
        link="",
    )
