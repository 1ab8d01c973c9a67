"""`rtedu grade` beside another checkout of rtedu, on the same class.

    python benchmarks/grading_against.py CHECKOUT [--lessons 04 08] [--students 40]

The class is made of the other checkout's notebooks: three in four solved, and the rest untouched,
so there are no lines to search for. The exit status is 1 if this one disagrees, or takes
over 1.5 times as long. Processor time, which Windows does not report, suits a busy machine.
"""

import argparse
import csv
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 1.5


def grade(checkout: Path, folder: Path) -> tuple[float, list[str], float]:
    """The seconds that it takes, the totals, and the processor seconds."""
    command = [sys.executable, "-m", "rtedu", "grade", "in", "-o", "out", "--seed=1"]
    began, environment = time.perf_counter(), os.environ | {"PYTHONPATH": str(checkout.resolve())}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    used = sum(os.times()[2:4])
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    seconds, used = time.perf_counter() - began, sum(os.times()[2:4]) - used
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        return seconds, [row["total"] for row in csv.DictReader(file)], used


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
    used = (runs[1][2] + runs[2][2]) / (runs[0][2] + runs[3][2] or math.nan)
    figures = f"{theirs:.1f} | {ours:.1f} | {ours / theirs:.2f} | {used:.2f}"
    print(f"| {lesson} | {figures} | {agree} |", flush=True)
    return agree and ours / theirs <= TARGET


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--lessons", nargs="+", default=["04", "08"])
    parser.add_argument("--students", type=int, default=40)
    options = parser.parse_args()
    print("| Lesson | Other, s | This, s | Ratio | In processor time | Same totals |")
    print("|---|---|---|---|---|---|")
    met = []
    for lesson in options.lessons:
        with tempfile.TemporaryDirectory() as temporary:
            met.append(race(options.checkout, lesson, options.students, Path(temporary)))
    sys.exit(not all(met))
