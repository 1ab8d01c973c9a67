"""Small changes to each solution, which its check should notice.

    python tests/checks/mutants.py [EXERCISE ...]

lists every one that passes and is not in survivors.toml, which holds those that are right too.
With no exercise named, it takes those in that file. `my_scene` and `final_project` are not there,
since almost any change to them is another right answer.
"""

import ast
import itertools
import json
import linecache
import random
import re
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

from rtedu.checks import EXERCISES, Cases
from rtedu.checks.marking import verdict
from rtedu.checks.search.guards import OutOfSteps, Steps, unguarded
from rtedu.checks.search.program import Program
from rtedu.checks.search.screening import LEVELS, Screening, could_pass
from rtedu.checks.trial import sealed
from rtedu.courses.course import Course

SURVIVORS = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text("utf-8"))
KEPT = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef
CONSTANT = r"[A-Z_, ]+ = .*|\w+ = tracers\.\w+"


def solution(exercise):
    """As its notebook defines it, running only imports, definitions, constants and aliases."""
    notebooks = Course.built_in().notebooks("solutions")
    [path] = (path for path in notebooks if path.name.startswith(exercise.lesson))
    names = {"__name__": "__main__"}
    for place, cell in enumerate(json.loads(path.read_text("utf-8"))["cells"]):
        source, file = "".join(cell["source"]), f"<{path.stem} {place}>"
        linecache.cache[file] = 0, None, source.splitlines(keepends=True), file
        with suppress(SyntaxError):
            for node in ast.parse(source).body if cell["cell_type"] == "code" else ():
                if isinstance(node, KEPT) or re.fullmatch(CONSTANT, ast.unparse(node), re.S):
                    exec(compile(ast.Module([node], []), file, "exec"), names)
    return names[exercise.id]


def is_classic(edit):
    """A changed operator, name, sign or constant, a black for a colour, or something left out."""
    if edit.cost <= 1.4 or edit.cost in (1.55, 1.65, 1.7):
        return True
    if isinstance(edit.old, ast.Compare) and isinstance(made := edit.make(), ast.Compare):
        return len(made.ops) == len(edit.old.ops)
    made = edit.make() if edit.cost in (2, 2.3) else None
    return isinstance(made, ast.Pass) or getattr(getattr(made, "func", 0), "id", "") == "_Vec3_"


def mutants(exercise, program, count=None):
    """Each changed line, while `program` has that change: all, or `count` drawn at random."""
    others = EXERCISES.keys() - {exercise.id}
    edits = [
        (piece, edit)
        for piece, edit in program.edits(None)
        if piece.function.__qualname__.partition(".")[0] not in others
        and piece.default is None
        and is_classic(edit)
    ]
    for piece, edit in random.Random(0).sample(edits, min(count or len(edits), len(edits))):
        before = ast.unparse(unguarded(piece.tree)).splitlines()
        with edit.applied():
            after = ast.unparse(unguarded(piece.tree)).splitlines()
            for old, new in zip(map(str.strip, before), map(str.strip, after), strict=False):
                if old != new:
                    yield piece, f"no {old}" if new == "pass" else new
                    break


def gets_by(test, trial):
    """A screen compiles nothing. That of `Cases` adds fresh inputs, which would hide a hole."""
    if type(getattr(test, "test", test)) is Cases:
        return not any(test.run(trial))
    return could_pass(test, trial)


def holes(exercise, count=None, allowed=None):
    """The changed lines of the mutants that pass, less those that are known to be right."""
    allowed = SURVIVORS.get(exercise.id, ()) if allowed is None else allowed
    steps, memory = Steps(300_000), {}
    program = Program(solution(exercise), steps)

    def screened(answer):
        trial = Screening(exercise, answer, 0, steps, memory)
        for trial.level, test in itertools.product(LEVELS, exercise.tests):
            if id(test) not in trial.settled:
                trial.economised = False
                try:
                    if not gets_by(test, trial):
                        return False
                finally:
                    trial.restore()
                if not trial.economised:
                    trial.settled.add(id(test))
        return True

    with sealed(0):
        assert screened(program.watched())
    steps.restart()
    steps.limit = 1000 + 20 * steps.most
    found = set()
    for piece, line in mutants(exercise, program, count):
        if line in allowed:
            continue
        try:
            with sealed(0):
                if not screened(program.guarded(piece)):
                    continue
        except (Exception, OutOfSteps):
            continue
        if verdict(exercise, program.plain(piece), 0, 2, explain=False).passed:
            found.add(line)
    return sorted(found)


if __name__ == "__main__":
    found = 0
    for name in sys.argv[1:] or SURVIVORS:
        found += len(lines := holes(EXERCISES[name]))
        print(f"[{name}]", *map(json.dumps, lines), sep="\n", flush=True)
    sys.exit(found > 0)
