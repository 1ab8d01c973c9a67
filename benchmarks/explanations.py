"""How often a wrong answer is told its line or its cause, and how often something false.

    python benchmarks/explanations.py [--set held_out] [--every N] [--show] [EXERCISE ...]

The answers are in slips/. A slip's line is known. Whether a stated cause is true is a judgement,
kept for the held-out set in slips/labels.toml. A cause that has no label there is listed,
and counts as false.
"""

import argparse
import linecache
import statistics
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rtedu.checks import EXERCISES, Result, evaluate, find_lines
from rtedu.checks.search import lines

FOLDER = Path(__file__).with_name("slips")
PRELUDE = "import math, rtedu, numpy as np\nfrom scipy import integrate\nfrom rtedu import *"
# These say what happened, and claim no cause.
NO_CAUSE = {"mismatch", "exception", "wrong-type", "nan", "timeout", "endless-recursion"}


class Wrong(NamedTuple):
    key: str
    exercise: str
    source: str
    line: int | None  # of a slip
    what: str


def wrong_answers(name: str) -> Iterator[Wrong]:
    for place, answer in enumerate(
        tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8"))["answer"]
    ):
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
    return "+".join(name for name in result.diagnoses if name not in NO_CAUSE)


def measure(answers: list[Wrong], labels: dict[str, Any], show: bool) -> None:
    counts, seconds = Counter[str](), {"deterministic": [0.0], "random": [0.0]}
    for wrong in answers:
        answer = define(wrong)
        result = evaluate(wrong.exercise, answer, search=False)
        if result.passed:
            print(f"passes, and is left out: {wrong.key}: {wrong.what}")
            continue
        began = time.process_time()
        result = find_lines(wrong.exercise, answer, result)
        exact = all(getattr(test, "exact", False) for test in EXERCISES[wrong.exercise].tests)
        exact |= "rng" not in (EXERCISES[wrong.exercise].takes or "")
        seconds["deterministic" if exact else "random"].append(took := time.process_time() - began)

        cause = claimed(result)
        true_cause = bool(cause) and labels["true"].get(wrong.key) == cause
        if wrong.line:
            true_line = wrong.line in result.lines
        else:  # an edit that makes it pass is a true line, unless it only hides the mistake
            true_line = bool(result.lines) and wrong.key not in labels["false_lines"]
        untrue = bool(cause) and not true_cause and labels["vague"].get(wrong.key) != cause
        false = untrue or (bool(result.lines) and not true_line)
        kind = "slips" if wrong.line else "methods"
        helped = true_line or (true_cause and not wrong.line)
        counts.update({kind: 1, f"helped {kind}": helped, "false": false})
        unlabelled = untrue and labels["false"].get(wrong.key) != cause
        if show or unlabelled or not helped:
            print(f'"{wrong.key}" = "{cause}"  # {wrong.what}')
            print(
                f"    line {wrong.line}, marked {result.lines}, {took:.1f} s",
                *result.hints,
                flush=True,
            )

    def share(part: int, whole: int) -> str:
        return f"{part} of {whole} ({part / max(whole, 1):.0%})"

    print("Slips whose line is marked:", share(counts["helped slips"], counts["slips"]))
    print(
        "Mistakes of method with a true cause or line:",
        share(counts["helped methods"], counts["methods"]),
    )
    print("Told something false:", share(counts["false"], counts["slips"] + counts["methods"]))
    for kind, times in seconds.items():
        median = statistics.median(times[1:] or times)
        print(f"Search, {kind}: median {median:.1f}, longest {max(times):.1f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("exercises", nargs="*", metavar="EXERCISE")
    parser.add_argument("--set", choices=["develop", "held_out"], default="held_out")
    parser.add_argument("--every", type=int, default=1, help="take only every nth answer")
    parser.add_argument("--show", action="store_true", help="list the helped answers too")
    options = parser.parse_args()
    lines.STARVED = 100  # so that a busy machine gives the figures of an idle one
    chosen = [
        w for w in wrong_answers(options.set) if w.exercise in (options.exercises or EXERCISES)
    ]
    labels = tomllib.loads((FOLDER / "labels.toml").read_text("utf-8"))
    measure(chosen[:: options.every], labels, options.show)
