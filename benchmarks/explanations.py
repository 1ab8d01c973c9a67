"""How often a wrong answer is told its line or its cause, and how often something false.

    python benchmarks/explanations.py [--develop [NAME]] [--every N] [--show] [EXERCISE ...]

The answers are in slips/. A slip's line is known. Whether a stated cause is true is a judgement,
kept for the held-out set in slips/labels.toml. A cause that has no label there is listed, and
counts as false. The development set has no labels, so only its lines are counted. NAME picks one
of its files. Times and budgets are in processor seconds.
"""

import argparse
import linecache
import statistics
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rtedu.checks import EXERCISES, Result, evaluate, find_lines
from rtedu.checks.search import lines
from rtedu.checks.search.guards import Steps
from rtedu.checks.search.program import Program

FOLDER = Path(__file__).with_name("slips")
PRELUDE = "import math, rtedu, numpy as np\nfrom scipy import integrate, stats\nfrom rtedu import *"
# These say what happened, and claim no cause.
NO_CAUSE = {"mismatch", "exception", "wrong-type", "nan", "timeout", "endless-recursion"}
LESSONS = {"All": range(21), "Lessons 00-13": range(14), "Lessons 14-20": range(14, 21)}


class Wrong(NamedTuple):
    key: str
    exercise: str
    source: str
    line: int | None  # of a slip
    what: str


class Told(NamedTuple):
    """What a wrong answer was told, and how long that took."""

    wrong: Wrong
    cause: str
    lines: tuple[int, ...]
    seconds: float  # of processor time, for the verdict and the search
    first: float  # until the first line was on show

    def true_line(self, labels: dict[str, Any]) -> bool:
        if self.wrong.line:
            return self.wrong.line in self.lines
        return bool(self.lines) and self.wrong.key not in labels.get("false_lines", ())

    def labelled(self, labels: dict[str, Any], *kinds: str) -> bool:
        return any(labels.get(kind, {}).get(self.wrong.key) == self.cause for kind in kinds)

    def helped(self, labels: dict[str, Any]) -> bool:
        return self.true_line(labels) or (not self.wrong.line and self.labelled(labels, "true"))

    def misled(self, labels: dict[str, Any]) -> bool:
        untrue = bool(labels and self.cause) and not self.labelled(labels, "true", "vague")
        return untrue or (bool(self.lines) and not self.true_line(labels))


def wrong_answers(file: Path) -> Iterator[Wrong]:
    for place, answer in enumerate(tomllib.loads(file.read_text("utf-8"))["answer"]):
        exercise, right = answer["exercise"], answer["source"]
        for number, slip in enumerate(answer.get("slip", ())):
            line = right[: right.index(slip["old"])].count("\n") + 1
            source = right.replace(slip["old"], slip["new"])
            what = f"{slip['old']} -> {slip['new']}"
            yield Wrong(f"{place} {exercise} slip {number}", exercise, source, line, what)
        for number, method in enumerate(answer.get("method", ())):
            key = f"{place} {exercise} method {number}"
            yield Wrong(key, exercise, method["source"], None, method["mistake"])


def define(wrong: Wrong) -> Any:
    file, names = f"<{wrong.key}>", {"__name__": "__main__"}
    linecache.cache[file] = 0, None, wrong.source.splitlines(keepends=True), file
    exec(PRELUDE, names)
    exec(compile(wrong.source, file, "exec"), names)
    return names[wrong.exercise]


def claimed(result: Result) -> str:
    causes = [name for name in result.diagnoses if name not in NO_CAUSE]
    return "+".join(causes or (result.diagnoses if result.exception and result.hints else ()))


def is_random(wrong: Wrong) -> bool:
    exact = all(getattr(test, "exact", False) for test in EXERCISES[wrong.exercise].tests)
    return not exact and Program(define(wrong), Steps(1)).draws()


def tell(answers: list[Wrong], labels: dict[str, Any], show: bool) -> Iterator[Told]:
    for wrong in answers:
        answer = define(wrong)
        began, shown = time.process_time(), list[float]()
        result = evaluate(wrong.exercise, answer, search=False)
        if result.passed:
            print(f"passes, and is left out: {wrong.key}: {wrong.what}")
            continue
        result = find_lines(
            wrong.exercise, answer, result, early=lambda _, s=shown: s.append(time.process_time())
        )
        times = [moment - began for moment in (time.process_time(), *shown)]
        yield (told := Told(wrong, claimed(result), result.lines, times[0], min(times)))
        if show or told.misled(labels) or not told.helped(labels):
            print(f'"{wrong.key}" = "{told.cause}"  # {wrong.what}')
            marked = f"    line {wrong.line}, marked {told.lines}, {told.first:.1f} s"
            print(marked, f"of {told.seconds:.1f} s:", result.cause, flush=True)


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / max(len(flags), 1):.1%})"


def report(every: list[Told], labels: dict[str, Any]) -> None:
    for title, lessons in LESSONS.items():
        told = [each for each in every if int(EXERCISES[each.wrong.exercise].lesson) in lessons]
        slips = [each.helped(labels) for each in told if each.wrong.line]
        methods = [each.helped(labels) for each in told if not each.wrong.line]
        print(f"{title}\n  Slips whose line is marked: {share(slips)}")
        print(f"  Mistakes of method with a true cause or line: {share(methods)}")
        print(f"  Told something false: {share([each.misled(labels) for each in told])}")
    random = [is_random(each.wrong) for each in every]
    drawn = [each for each, its in zip(every, random, strict=True) if its and each.wrong.line]
    print(f"Random slips whose line is marked: {share([t.helped(labels) for t in drawn])}")
    for kind in False, True:
        told = [each for each, its in zip(every, random, strict=True) if its == kind]
        if firsts := [each.first for each in told if each.lines]:
            print(
                f"{'Random' if kind else 'Deterministic'} answers, in CPU seconds: the first line "
                f"after a median of {statistics.median(firsts):.1f} and at most {max(firsts):.1f}; "
                f"the longest check {max(each.seconds for each in told):.1f}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("exercises", nargs="*", metavar="EXERCISE")
    parser.add_argument("--develop", nargs="?", const="*", help="take the development set")
    parser.add_argument("--every", type=int, default=1, help="take only every nth answer")
    parser.add_argument("--show", action="store_true", help="list the helped answers too")
    options = parser.parse_args()
    lines.STARVED = 100  # so that a busy machine gives the figures of an idle one
    files = sorted(
        FOLDER.glob(f"develop/{options.develop}.toml" if options.develop else "held_out.toml")
    )
    wanted = options.exercises or EXERCISES
    chosen = [wrong for file in files for wrong in wrong_answers(file) if wrong.exercise in wanted]
    labels = {} if options.develop else tomllib.loads((FOLDER / "labels.toml").read_text("utf-8"))
    report(list(tell(chosen[:: options.every], labels, options.show)), labels)
