"""A learner's marks as a table over the course, for the terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from rtedu.checks import EXERCISES
from rtedu.classroom.grading.marks import Marks, course


def progress_table(everything: Sequence[Marks]) -> Iterator[str]:
    """The lines to print: what is wrong, and then the table, where the eye ends up."""
    for marks in everything:
        for result in marks.results.values():
            if result.attempted and not result.passed:
                yield f"{result.message}\n"
        for lesson, error in sorted(marks.errors.items()):
            if error:
                yield f"The first error in notebook {lesson}\n{textwrap.indent(error, '  ')}\n"

    width, earned, passed = max(map(len, EXERCISES)), 0.0, 0
    yield f"Lesson  {'Exercise':{width}}     Points  Verdict"
    for lesson, names in course().items():
        graded = [marks for marks in everything if any(name in marks.results for name in names)]
        if not graded:
            yield f"{lesson:6}  {'':{width}}  {'':9}  no notebook checked"
        for place, name in enumerate(names if graded else ()):
            having = [marks for marks in graded if name in marks.results]
            for marks in having:
                result = marks.results[name]
                verdict = "passed" if result.passed else ", ".join(result.diagnoses)
                points = f"{marks.points(name):g} / {EXERCISES[name].points:g}"
                source = f"  ({marks.student.name})" * (len(having) > 1)
                yield f"{'' if place else lesson:6}  {name:{width}}  {points:>9}  {verdict}{source}"
            earned += max((marks.points(name) for marks in having), default=0)
            passed += any(marks.results[name].passed for marks in having)
    possible = sum(exercise.points for exercise in EXERCISES.values())
    yield f"\n{passed} of {len(EXERCISES)} exercises passed, for {earned:g} of {possible:g} points."
    for marks in everything:
        yield from (f"Needs attention in {marks.student.name}: {c}" for c in marks.attention)
