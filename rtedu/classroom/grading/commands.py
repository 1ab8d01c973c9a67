"""What `rtedu check` and `rtedu grade` do, from their options to their exit status."""

import secrets
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

from rtedu.classroom.grading import marks as grading
from rtedu.classroom.grading import matching, progress, reports, submissions
from rtedu.classroom.grading.job import Settings, load_extras
from rtedu.engine import validation
from rtedu.engine.console import say


def make_settings(
    seed: int | None, timeout: float, memory: int, extras: Sequence[Path], pictures: bool = True
) -> Settings:
    """Also registers the exercises in `extras`."""
    sources = {path.name: path.read_text(encoding="utf-8-sig") for path in extras}
    if len(sources) < len(set(extras)):
        raise ValueError("the files for --exercises must have different names")
    load_extras(sources)
    seed = seed or 10**9 + secrets.randbelow(9 * 10**9)  # `check` in a notebook uses seed 0
    timeout = validation.positive("--timeout", timeout)
    return Settings(seed, timeout, memory, pictures=pictures, extras=sources)


def check(paths: Sequence[Path], settings: Settings) -> int:
    """Print a learner's progress."""
    entries = []
    for work in map(submissions.own_work, dict.fromkeys(paths)):
        found = matching.match(work, grading.course())
        entries.append((work, found, found.lessons))
    with _interruptible(), grading.workers() as (submit, at_once):
        graded = grading.grade(entries, settings, submit, at_once)
        everything = list(tqdm(graded, "Checking", len(entries), leave=False, disable=None))
    say(*progress.progress_table(everything), f"Seed: {settings.seed}")
    passed = all(result.passed for marks in everything for result in marks.results.values())
    return 0 if passed and not any(marks.attention for marks in everything) else 1


def grade(
    source: Path,
    output: Path,
    asked: Sequence[str],
    settings: Settings,
    zip_encoding: str = "utf-8",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> int:
    """Write the reports on a class."""
    if output.resolve().is_relative_to(source.resolve()):
        raise ValueError(f"{output}: the reports must go outside the submissions")
    if any(source.resolve().is_relative_to(output.resolve() / name) for name in reports.FILES):
        raise ValueError(f"{source}: that is where the reports would go")
    students, course = submissions.find_students(source, zip_encoding), grading.course()
    matches = [matching.match(student, course) for student in students]
    lessons = grading.choose_lessons(asked, matches)
    entries = [(s, found, lessons) for s, found in zip(students, matches, strict=True)]
    names = [name for lesson in lessons for name in course[lesson]]
    with _interruptible(), grading.workers(jobs, scheduler) as (submit, at_once):
        if earlier := reports.set_aside(output):
            say(f"The earlier reports are now in {earlier}")
        written = reports.Reports(output, students, names, settings)
        graded = grading.grade(entries, settings, submit, at_once)
        with suppress(KeyboardInterrupt):
            for marks in tqdm(graded, "Grading", len(students), unit=" students"):
                written.add(marks)
        written.finish()
    done, flagged = len(written.rows), sum(bool(row.attention) for row in written.rows)
    say(f"Graded {done} of {len(students)} students with seed {settings.seed}.")
    say(f"Needing attention: {flagged}. See {output / 'class.html'}")
    if done < len(students):
        print("rtedu: interrupted; the finished results are kept", file=sys.stderr)
        return 130
    return 0


@contextmanager
def _interruptible() -> Iterator[None]:
    """Treat a request to terminate as Ctrl-C, so that kernels are stopped and reports written."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
