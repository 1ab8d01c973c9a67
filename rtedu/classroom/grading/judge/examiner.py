"""Grade one notebook: the marks, then the gallery's pictures, and last the lines to look at.

A step that hangs, hoards memory or kills its kernel is left out, and a new kernel does the rest.
"""

import base64
import re
import threading
from collections.abc import Callable
from fnmatch import fnmatch
from typing import Any, get_args, get_type_hints

from rtedu.checks import EXERCISES, SourceLine
from rtedu.checks.marking import NO_CREDIT
from rtedu.classroom.grading.job import Job, Outcome, Portrait, Step
from rtedu.classroom.grading.judge.holdings import Holdings
from rtedu.classroom.grading.judge.marker import Marker
from rtedu.classroom.grading.judge.session import Session
from rtedu.engine.language import tr

RESTARTS = 6  # besides one for each exercise
MOST_LINES = 9  # in a listing


def examine(job: Job, holdings: Holdings, confined: bool, cancelled: threading.Event) -> Outcome:
    """Whatever goes wrong is told in the outcome."""
    outcome, named = Outcome(), _exercises_named(job)
    holdings.compare(named)
    states: dict[str, int | None] = {}  # of its globals, in which each answer did best

    def mark(session: Session) -> None:
        for step in outcome.left_of(job):
            session.begin(step)
            if step.kind == "check":
                Marker(session, EXERCISES[str(step.subject)], states).mark()
            else:
                _portray(session, str(step.subject))

    def go_on(session: Session, work: Callable[[Session], None], left: Callable[[], Any]) -> str:
        for _ in range(RESTARTS + len(job.exercises)):
            step, cause = session.attempt(work, cancelled)
            if step:
                session.outcome.stopped[step] = cause
            if not step or not left():
                return "" if step else cause
        return tr("too many of its statements had to be stopped")

    outcome.failure = go_on(
        Session(job, outcome, holdings, confined), mark, lambda: outcome.left_of(job)
    )

    # The marks are fixed. Another kernel gets the checks as students have them, to try edits with.
    wrong = [name for name in outcome.verdicts if _may_have_a_line(name, outcome, holdings)]
    checks = holdings.copies(named) if wrong and not cancelled.is_set() else {}
    if wrong := [name for name in wrong if name in checks]:

        def explain(session: Session) -> None:
            while wrong:
                session.begin(Step("explanation", name := wrong.pop(0)))
                verdict = outcome.verdicts[name]
                verdict |= _lines(session, name, verdict, states.get(name))

        apart = Outcome(stopped=dict(outcome.stopped))
        go_on(Session(job, apart, holdings, confined, checks), explain, lambda: wrong)
    return outcome


def _exercises_named(job: Job) -> set[str]:
    """Its own, and any other that an answer may call."""
    modules = [data for parts, data in job.files.items() if parts[-1].endswith(".py")]
    modules += [d for n, d in job.settings.course.items() if fnmatch(n, "exercises/*.py")]
    code = "\n".join([*job.cells, *(module.decode(errors="replace") for module in modules)])
    return EXERCISES.keys() & {*job.exercises, *re.findall(r"\w+", code)}


def _may_have_a_line(name: str, outcome: Outcome, holdings: Holdings) -> bool:
    verdict, exercise = outcome.verdicts[name], EXERCISES[name]
    failed = {part.name for part in verdict["parts"] if part.passed is False}
    in_public = failed & set(exercise.part_names) - set(holdings.private(name))
    return (
        bool(in_public) and not exercise.is_prediction and not NO_CREDIT & {*verdict["diagnoses"]}
    )


def _lines(session: Session, name: str, verdict: dict[str, Any], state: Any) -> dict[str, Any]:
    """Only these three fields of a verdict are the explainer's to give, and only as plain data."""
    parts = tuple(p for p in verdict["parts"] if p.name not in session.holdings.private(name))
    told = {"parts": parts, "diagnoses": verdict["diagnoses"], "blamed": verdict["blamed"]}
    lines, rows, jointly = session.notebook.find_lines(name, state, told)
    listing = [SourceLine(*_typed(row, SourceLine)) for row in rows[:MOST_LINES]]
    listing = [row._replace(function=row.function[:200], text=row.text[:200]) for row in listing]
    numbers = tuple(map(int, lines[:MOST_LINES]))
    return {"lines": numbers, "listing": tuple(listing), "jointly": jointly is True}


def _portray(session: Session, name: str) -> None:
    """A scene is drawn by the last tracer in the notebook that has earned points."""
    verdicts = session.outcome.verdicts
    earning = [
        EXERCISES[each] for each in session.job.exercises if verdicts.get(each, {}).get("score")
    ]
    tracers = [each.id for each in earning if (each.takes or "").startswith("scene, ray, rng")]
    fields = session.notebook.portrait(name, tracers[-1] if tracers else None)
    made = None if fields is None else Portrait(*_typed(fields, Portrait))
    for picture in (made.full, made.preview, made.thumbnail) if made else ():
        base64.b64decode(picture, validate=True)
    session.outcome.portraits[name] = made


def _typed(fields: Any, kind: type) -> tuple[Any, ...]:
    """`fields`, if each is exactly what the NamedTuple `kind` declares."""
    for value, declared in zip(fields, get_type_hints(kind).values(), strict=True):
        if type(value) is not declared and not (type(value) is str and value in get_args(declared)):
            raise TypeError(tr("the kernel gave what is not a {kind}", kind=kind.__name__))
    return tuple(fields)
