"""Run an exercise's tests on an answer, and add up the marks."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import Any

from rtedu.checks.exercise import Exercise, Test, Wrong
from rtedu.checks.explaining import links
from rtedu.checks.explaining.frames import none_on_purpose, raised_within
from rtedu.checks.references import refuse_reference
from rtedu.checks.remote.beside import is_remote
from rtedu.checks.result import Part, Result
from rtedu.checks.trial import Trial, sealed
from rtedu.checks.values import describe
from rtedu.engine.language import tr, translated

NO_CREDIT = {"not-attempted", "library-function"}
# No lesson on ray tracing helps with these.
SLIPS_OF_PYTHON = NO_CREDIT | {
    "endless-recursion", "exception", "input-changed", "no-return", "timeout", "wrong-arguments",
    "wrong-type",
}  # fmt: skip


def verdict(
    exercise: Exercise, answer: Any, seed: int, patience: float, explain: bool = True
) -> Result:
    """What the tests make of the answer as it stands."""
    trial = Trial(exercise, answer, seed, patience, explain)
    with sealed(seed), trial.link.run(sealed, trial.seed) if trial.link else nullcontext():
        verdicts = [wrong and _about_none(trial, wrong) for wrong in _verdicts(trial)]
    if verdicts[-1] and verdicts[-1].diagnosis in NO_CREDIT:
        verdicts = verdicts[-1:]
    return _result(trial, verdicts)


def _verdicts(trial: Trial) -> Iterator[Wrong | None]:
    """A verdict for each part, up to the first that ends the check."""
    exercise, answer = trial.exercise, trial.answer
    try:
        if answer is ... or answer is None:
            raise Wrong(
                "not-attempted", tr("Give `{id}` your answer, and run this again.", id=exercise.id)
            )
        if not exercise.is_prediction and not callable(answer):
            raise Wrong(
                "wrong-type",
                tr("The answer must be a function, but it is {answer}.", answer=describe(answer)),
                tr('Give the function, with no brackets: check("{id}", {id})', id=exercise.id),
            )
        refuse_reference(exercise, answer)
        trial.refuse_library()
        verdicts = (wrong for test in exercise.tests for wrong in _confirmed(trial, test))
        for name, wrong in zip(exercise.part_names, verdicts, strict=True):
            yield wrong
            if wrong and (name in exercise.required or not trial.explain):
                return
    except Wrong as wrong:
        yield wrong
    except Exception as error:  # a test may call the methods of an answer by itself
        if not (is_remote(error) or (not trial.link and raised_within(error, answer))):
            raise
        yield trial.blame(error)


def _confirmed(trial: Trial, test: Test) -> Iterator[Wrong | None]:
    """A test's verdicts. Compiled samples fail an answer only if the interpreter takes the same."""
    trial.confirmations.clear()
    done = 0
    try:
        for wrong in test.run(trial):
            if wrong and not _agreed(trial):
                break
            yield wrong
            done += 1
        else:
            return
    except Wrong:
        if _agreed(trial):
            raise
    trial.distrust_compiler()
    for place, wrong in enumerate(test.run(trial)):
        if place >= done:
            yield wrong


def _agreed(trial: Trial) -> bool:
    asked, trial.confirmations = trial.confirmations, []
    return all(confirm() for confirm in asked)


def _about_none(trial: Trial, wrong: Wrong) -> Wrong:
    call = wrong.repeat or trial.gave_none
    if wrong.diagnosis == "no-return" and call:
        with suppress(Wrong), trial.timed():
            link = trial.link
            if link.run(none_on_purpose, link.callback(call)) if link else none_on_purpose(call):
                return Wrong("wrong-type", wrong.evidence, figure=wrong.figure)
    return wrong


def _result(trial: Trial, verdicts: list[Wrong | None]) -> Result:
    exercise = trial.exercise
    names = exercise.part_names
    earning = len(names) - len(exercise.required)
    outcomes = [(wrong is None, wrong.diagnosis if wrong else None) for wrong in verdicts]
    outcomes += [(None, None)] * (len(names) - len(verdicts))  # type: ignore[list-item]
    parts = tuple(
        Part(name, passed, 0 if name in exercise.required else 1 / earning, diagnosis)
        for name, (passed, diagnosis) in zip(names, outcomes, strict=True)
    )
    entitled = all(part.passed for part in parts if not part.share)
    score = entitled * sum(bool(part.passed and part.share) for part in parts) / earning

    notes = tuple(map(translated, sorted(trial.notes)))
    wrongs = [wrong for wrong in verdicts if wrong]
    if not wrongs:
        evidence = translated(trial.evidence)
        return Result(exercise.id, parts, score, (), (), evidence, notes, trial.figure)
    # One failure is shown in full, and a known cause is worth more than a bare mismatch.
    wrongs.sort(key=lambda wrong: wrong.diagnosis == "mismatch")
    first = wrongs[0]
    diagnoses, hints = dict[str, None](), dict[str, None]()
    # The hint on an exception means nothing without its line, which only the first shows.
    for wrong in first, *(each for each in wrongs if each.hint and each.diagnosis != "exception"):
        named = dict.fromkeys(wrong.diagnosis.split("+"))
        if not named.keys() <= diagnoses.keys() or not hints:
            hints |= dict.fromkeys(wrong.hint.splitlines())
        diagnoses |= named
    pointer = {} if diagnoses.keys() <= SLIPS_OF_PYTHON else links.pointer(exercise, diagnoses)
    return Result(
        exercise.id,
        parts,
        score,
        tuple(diagnoses),
        tuple(hints),
        _tally(trial) * first.tallied + first.evidence,
        notes,
        first.figure,
        exception=first.exception,
        hints_first=first.hint_first,
        **pointer,
    )


def _tally(trial: Trial) -> str:
    """Over all parts, since the first to fail is mostly the easiest."""
    failed, seen = trial.tally["failed"], trial.tally["seen"]
    if failed == seen:
        return tr("It is wrong for every input that was tried.")
    return tr("It is wrong for {failed:,} of {seen:,} inputs.", failed=failed, seen=seen)
