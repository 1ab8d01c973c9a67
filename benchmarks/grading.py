"""`rtedu grade` beside `nbgrader autograde` on the same class, and as the class grows.

    python benchmarks/grading.py [--lesson 04] [--race 20] [--sizes 20 200]

Each student has the lesson's solutions, with some answers left as they were handed out. Both
commands run with their default settings. The exit status is 1 if a target is missed.
"""

import argparse
import copy
import csv
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil
from nbgrader.api import Gradebook

from rtedu.classroom.workspace import notebooks
from rtedu.workers import cores

SPEEDUP = 1.5
GROWTH = 1.2  # the most that seconds per student, or memory, may rise with the class


class Cost(NamedTuple):
    seconds: float
    own_mb: float  # the peak of the command itself
    all_mb: float  # the peak with its kernels


def measure(folder: Path, *command: str) -> Cost:
    own, whole, began = 0, 0, time.perf_counter()
    with (folder / "log").open("w+") as log:
        process = psutil.Popen([sys.executable, "-m", *command], cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes = [member.memory_info().rss for member in family]
                own, whole = max(own, sizes[0]), max(whole, sum(sizes))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - began
        log.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{log.read()}")
    return Cost(seconds, own / 10**6, whole / 10**6)


def hand_in(course: Path, name: str, folder: Path, students: int) -> None:
    """Half have every answer right. Each of the others has left one, in turn."""
    solved, released = (
        nbformat.read(course / part / name / f"{name}.ipynb", 4) for part in ("source", "release")
    )
    answers = {
        cell.metadata.nbgrader.grade_id: cell.source
        for cell in solved.cells
        if cell.metadata.get("nbgrader", {}).get("solution")
    }
    for number in range(students):
        left = list(answers)[number // 2 % len(answers)] if number % 2 else None
        notebook = copy.deepcopy(released)
        for cell in notebook.cells:
            key = cell.metadata.get("nbgrader", {}).get("grade_id")
            if key in answers and key != left:
                cell.source = answers[key]
        notebook.cells.append(nbformat.v4.new_code_cell(f"student = {number}"))
        (own := folder / f"student{number:03}" / name).mkdir(parents=True)
        nbformat.write(notebook, own / f"{name}.ipynb")


def grade(course: Path, name: str, students: int) -> tuple[Cost, dict[str, bool]]:
    """The cost, and whether each student has full marks."""
    hand_in(course, name, course / f"in{students}", students)
    cost = measure(course, "rtedu", "grade", f"in{students}", "-o", f"out{students}")
    with (course / f"out{students}" / "grades.csv").open(encoding="utf-8-sig") as file:
        totals = {row["student"]: float(row["total"]) for row in csv.DictReader(file)}
    return cost, {student: total == max(totals.values()) for student, total in totals.items()}


def autograde(course: Path, name: str, students: int) -> tuple[Cost, dict[str, bool]]:
    hand_in(course, name, course / "submitted", students)
    cost = measure(course, "nbgrader", "autograde", name)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        graded = book.assignment_submissions(name)
        return cost, {each.student_id: each.score == each.max_score for each in graded}


def report(command: str, students: int, cost: Cost) -> None:
    figures = f"{cost.seconds:.1f} | {cost.seconds / students:.2f}"
    memory = f"{cost.own_mb:.0f} | {cost.all_mb:.0f}"
    print(f"| `{command}` | {students} | {figures} | {memory} |", flush=True)


def main(course: Path, name: str, race: int, sizes: list[int]) -> bool:
    measure(course, "rtedu", "export", "nbgrader", ".")
    measure(course, "nbgrader", "generate_assignment", name)
    print(f"{name}, on {cores()} cores\n")
    print("| Command | Students | Seconds | Each | Peak MB | With kernels |")
    print("|---|---|---|---|---|---|")
    theirs, their_passes = autograde(course, name, race)
    report("nbgrader autograde", race, theirs)
    costs, passes = {}, {}
    for students in sorted({race, *sizes}):
        costs[students], passes[students] = grade(course, name, students)
        report("rtedu grade", students, costs[students])

    few, many = sorted(sizes)
    speedup, agree = theirs.seconds / costs[race].seconds, passes[race] == their_passes
    each, own, whole = (b / a for a, b in zip(costs[few], costs[many], strict=True))
    each *= few / many
    print(f"\nThroughput: {speedup:.2f}× nbgrader's, where the target is {SPEEDUP}×.")
    print(f"The two {'agree' if agree else 'DISAGREE'} on who has full marks.")
    print(f"From {few} to {many} students, where the target is at most {GROWTH}×:")
    print(f"  seconds each {each:.2f}×, peak memory {own:.2f}×, and with kernels {whole:.2f}×.")
    return agree and speedup >= SPEEDUP and max(each, own, whole) <= GROWTH


if __name__ == "__main__":
    names = {path.name[:2]: path.stem for path in notebooks("solutions")}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lesson", default="04", choices=names)
    parser.add_argument("--race", type=int, default=20, help="students for the comparison")
    parser.add_argument("--sizes", type=int, nargs=2, default=[20, 200], help="for the growth")
    options = parser.parse_args()
    if min(options.race, *options.sizes) < 1:
        parser.error("a class has at least one student")
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(temporary), names[options.lesson], options.race, options.sizes))
