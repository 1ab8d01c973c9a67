"""Small changes to each solution, which its check should notice.

    python tests/checks/mutants.py [EXERCISE ...]

lists every one that passes and is not in survivors.toml, which holds those that are right too.
With no exercise named, it takes those in that file.
"""

import ast
import json
import linecache
import random
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

from rtedu.checks import EXERCISES
from rtedu.checks.search.guards import OutOfSteps, Steps, unguarded
from rtedu.checks.search.program import Program
from rtedu.checks.search.screening import Screening, could_pass
from rtedu.checks.trial import sealed
from rtedu.checks.verdict import verdict
from rtedu.files.course import Course

SURVIVORS = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text("utf-8"))
KEPT = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef


def solution(exercise):
    """As its notebook defines it, with nothing run but imports, definitions and constants."""
    notebooks = Course.built_in().notebooks("solutions")
    [path] = (path for path in notebooks if path.name.startswith(exercise.lesson))
    names = {"__name__": "__main__"}
    for place, cell in enumerate(json.loads(path.read_text("utf-8"))["cells"]):
        source, file = "".join(cell["source"]), f"<{path.stem} {place}>"
        linecache.cache[file] = 0, None, source.splitlines(keepends=True), file
        with suppress(SyntaxError):
            for node in ast.parse(source).body if cell["cell_type"] == "code" else ():
                constant = isinstance(node, ast.Assign) and ast.unparse(node.targets).isupper()
                if isinstance(node, KEPT) or constant:
                    exec(compile(ast.Module([node], []), file, "exec"), names)
    return names[exercise.id]


def is_classic(edit):
    """A changed operator, name, sign or constant, a black for a colour, or something left out."""
    if edit.cost <= 1.4 or edit.cost == 1.7:
        return True
    made = edit.make() if edit.cost in (2, 2.3) else None
    return isinstance(made, ast.Pass) or getattr(getattr(made, "func", 0), "id", "") == "_Vec3_"


def survivors(exercise, count=None, seed=0):
    """The changed lines of the mutants that pass: of them all, or of `count` drawn at random."""
    steps, memory = Steps(30_000), {}
    program = Program(solution(exercise), steps)
    is_random = "rng" in exercise.takes and not getattr(exercise.tests[0], "exact", False)

    def screened(answer):
        trial = Screening(exercise, answer, seed, steps, memory)
        return all(could_pass(test, trial) for test in exercise.tests)

    with sealed(seed):
        assert screened(program.watched())
    others = EXERCISES.keys() - {exercise.id}
    edits = [
        (piece, edit)
        for piece, edit in program.edits(None)
        if piece.function.__name__ not in others and piece.default is None and is_classic(edit)
    ]
    for piece, edit in random.Random(seed).sample(edits, min(count or len(edits), len(edits))):
        before = ast.unparse(unguarded(piece.tree)).splitlines()
        with edit.applied():
            after = ast.unparse(unguarded(piece.tree)).splitlines()
            changes = [
                (a.strip(), b.strip()) for a, b in zip(before, after, strict=False) if a != b
            ]
            try:
                with sealed(seed):  # a few samples settle the gross ones, with no compiling
                    if not changes or (not screened(program.guarded(piece)) and is_random):
                        continue
            except (Exception, OutOfSteps):
                continue
            if verdict(exercise, program.plain(piece), seed, 2, explain=False).passed:
                old, new = changes[0]
                yield f"no {old}" if new == "pass" else new


def holes(exercise, count=None):
    allowed = set(SURVIVORS.get(exercise.id, ()))
    return sorted(set(survivors(exercise, count)) - allowed)


if __name__ == "__main__":
    found = 0
    for name in sys.argv[1:] or SURVIVORS:
        found += len(lines := holes(EXERCISES[name]))
        print(f"[{name}]", *map(json.dumps, lines), sep="\n", flush=True)
    sys.exit(found > 0)
