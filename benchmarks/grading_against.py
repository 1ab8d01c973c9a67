"""`rtedu grade` beside another checkout of rtedu, on the same class.

    python benchmarks/grading_against.py CHECKOUT [--lessons 04 08] [--students 4]

The class is made of the other checkout's notebooks: three in four solved, and the rest untouched,
so there are no lines to search for. The exit status is 1 if this one is slower or disagrees.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NOISE = 1.05  # a ratio below this is no slower


def grade(checkout: Path, folder: Path) -> tuple[float, list[str]]:
    """The seconds that it takes, and the totals."""
    command = [sys.executable, "-m", "rtedu", "grade", "in", "-o", "out", "--seed=1"]
    began, environment = time.perf_counter(), os.environ | {"PYTHONPATH": str(checkout.resolve())}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    seconds = time.perf_counter() - began
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        return seconds, [row["total"] for row in csv.DictReader(file)]


def race(other: Path, lesson: str, students: int, folder: Path) -> bool:
    (folder / "in").mkdir()
    for number in range(students):
        source = other / ("exercises" if number % 4 == 3 else "solutions")
        shutil.copy(next(source.glob(f"{lesson}_*.ipynb")), folder / "in" / f"s{number}.ipynb")
    # After a run each to warm up, in the order A B B A, which is fair if the machine slows down.
    here = Path(__file__).parents[1]
    runs = [grade(checkout, folder) for checkout in (other, here, other, here, here, other)][2:]
    theirs, ours = (runs[0][0] + runs[3][0]) / 2, (runs[1][0] + runs[2][0]) / 2
    agree = runs[0][1] == runs[1][1]
    print(f"| {lesson} | {theirs:.1f} | {ours:.1f} | {ours / theirs:.2f} | {agree} |", flush=True)
    return agree and ours / theirs <= NOISE


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--lessons", nargs="+", default=["04", "08"])
    parser.add_argument("--students", type=int, default=4)
    options = parser.parse_args()
    print("| Lesson | Other, s | This, s | Ratio | Same totals |\n|---|---|---|---|---|")
    met = []
    for lesson in options.lessons:
        with tempfile.TemporaryDirectory() as temporary:
            met.append(race(options.checkout, lesson, options.students, Path(temporary)))
    sys.exit(not all(met))
