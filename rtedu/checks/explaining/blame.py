"""Tell whether an answer fails because of the learner's answer to an earlier exercise."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from rtedu.checks.exercise import Exercise
from rtedu.checks.handout.portable import is_public
from rtedu.checks.marking import verdict
from rtedu.checks.references import innermost
from rtedu.checks.remote import beside as remote
from rtedu.checks.remote.beside import beside, is_remote
from rtedu.checks.result import Result
from rtedu.engine.language import tr
from rtedu.usercode.copies import MISSING, Copy

CRASHES = {"exception", "library-function", "wrong-arguments", "wrong-type"}


class Blame:
    """Judges answers with right helpers in place of wrong ones. `known` is the course, in order."""

    def __init__(self, known: Mapping[str, Exercise], seed: int, patience: float) -> None:
        self.known, self.seed, self.patience = known, seed, patience

    def judge(self, exercise: Exercise, answer: Any, excused: Collection[str]) -> Result:
        """The verdict. The faults of the helpers in `excused` are left out of it."""
        written = verdict(exercise, answer, self.seed, self.patience)
        if written.passed or written.diagnosis == "library-function" or exercise.is_prediction:
            return written
        wrong = [
            name
            for name, helper in self.helpers(exercise, answer).items()
            if (name in excused if helper is MISSING else self._is_wrong(name, helper))
        ]
        own = self._with_right(wrong, exercise, answer) if wrong else written
        if not _improves(own, written):
            return written
        for name in list(wrong) if len(wrong) > 1 else ():
            others = [other for other in wrong if other != name]
            if others and self._with_right(others, exercise, answer) == own:
                wrong = others

        pardoned = [name for name in wrong if name in excused]
        notes = [
            tr("It was judged with a right `{name}` in place of yours.", name=name)
            for name in pardoned
        ]
        if pardoned == wrong:
            return replace(own, blamed=tuple(wrong), notes=(*own.notes, *notes))
        marks = self._with_right(pardoned, exercise, answer) if pardoned else written
        charged = [name for name in wrong if name not in excused]
        result = _charged(marks, own, charged)
        return replace(result, blamed=tuple(wrong), notes=(*result.notes, *notes))

    def helpers(self, exercise: Exercise, answer: Any) -> dict[str, Any]:
        """The earlier answers that this one names and a right one can replace, in course order."""
        named = self._earlier(exercise, answer)
        return {name: named[name] for name in named if self.known[name].right_answer}

    def sound(self, exercise: Exercise, answer: Any) -> set[str]:
        """The names of the learner's earlier answers that this one uses, and that are right."""
        return {
            name
            for name, helper in self._earlier(exercise, answer).items()
            if callable(helper)
            and verdict(self.known[name], helper, self.seed, 1, explain=False).passed
        }

    def _earlier(self, exercise: Exercise, answer: Any) -> dict[str, Any]:
        earlier = list(takewhile(lambda name: name != exercise.id, self.known))
        named = beside(_named, answer, earlier)
        # Only this process knows MISSING, so the other one says it with an empty list.
        return {name: (*named[name], MISSING)[0] for name in earlier if name in named}

    def repaired(self, answer: Any, names: Collection[str], to_compile: bool = False) -> Any:
        """A copy of the answer, with right helpers of these names.

        In grading a right helper stays in the judge, and is called back. Compiled code cannot do
        that, so for a random tracer a helper is sent if every student has its source anyway.
        """
        right = {name: self.known[name].right_answer for name in names}
        if not is_remote(answer):
            return _with(answer, right)
        shared = [id(helper) for helper in right.values() if to_compile and is_public(helper)]
        return remote.link.run(_with, answer, right, to_compile=bool(shared), shared=shared)

    def _with_right(self, names: Collection[str], exercise: Exercise, answer: Any) -> Result:
        repaired = self.repaired(answer, names, _is_random(exercise))
        return verdict(exercise, repaired, self.seed, self.patience)

    def _is_wrong(self, name: str, helper: Any) -> bool:
        """Whether it fails its own check, even with right helpers."""
        exercise = self.known[name]
        alone = self.repaired(helper, self.helpers(exercise, helper), _is_random(exercise))
        return not verdict(exercise, alone, self.seed, self.patience, explain=False).passed


def _named(answer: Any, names: Collection[str]) -> dict[str, list[Any]]:
    """What each of these names means to the answer, if it uses that name."""
    named = Copy(answer).named
    used = (name for name in names if name in named and named[name] is not answer)
    return {name: [] if named[name] is MISSING else [named[name]] for name in used}


def _with(answer: Any, stand_ins: Mapping[str, Any]) -> Any:
    return Copy(answer, stand_ins=stand_ins).value


def _is_random(exercise: Exercise) -> bool:
    return not all(getattr(innermost(test), "exact", False) for test in exercise.tests)


def _improves(own: Result, written: Result) -> bool:
    """A function that only shares an exercise's name is not improved by that exercise's answer."""
    if own.score != written.score:
        return own.score > written.score
    crashes = own.diagnosis in CRASHES and written.attempted and written.diagnosis not in CRASHES
    return own.attempted and not crashes and own.evidence != written.evidence


def _charged(marks: Result, own: Result, names: list[str]) -> Result:
    """The marks as they stand, with the helpers named, and only the answer's own faults beside."""
    causes = [
        tr("This fails because of your `{name}`, which fails its own check.", name=name)
        for name in names
    ]
    if own.passed:
        causes.append(tr("Fix that first. With that right, this answer passes as it is."))
    else:
        causes.append(
            tr("Fix that first. With that right, this is left:\n{evidence}", evidence=own.evidence)
        )
    parts = tuple(
        part._replace(diagnosis="wrong-helper") if part.passed is False else part
        for part in marks.parts
    )
    return replace(
        own,
        parts=parts,
        score=marks.score,
        diagnoses=("wrong-helper", *own.diagnoses),
        evidence="\n".join(causes),
        hints_first=False,
        figure=None if own.passed else own.figure,
    )
