"""What a run takes over from the earlier ones in its folder. A doubt stops it before it writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rtedu.checks import EXERCISES
from rtedu.classroom.grading.edits import take_in
from rtedu.classroom.grading.grades import POINTS
from rtedu.classroom.grading.ledger import FILE, Assignment, Ledger
from rtedu.classroom.grading.recovery import recover
from rtedu.classroom.grading.submissions import Student
from rtedu.classroom.grading.tables import number
from rtedu.courses.workspace import current_course
from rtedu.engine.language import tr


def carry_over(
    folder: Path, names: Sequence[str], students: Sequence[Student], manual_points: float | None
) -> tuple[Ledger, list[str]]:
    """The ledger, with all that has been typed since it was saved, and what to tell of that."""
    ledger = Ledger.load(folder) if (folder / FILE).exists() else recover(folder, names, students)
    ledger.students, course = students, current_course()
    notices, before = take_in(ledger, folder, names), ledger.assignment(names)
    if before.course and course.is_built_in:
        raise ValueError(
            tr(
                "{folder} has marks of the course {title!r}. Give its folder with --course, or "
                "choose another folder for the reports",
                folder=folder,
                title=before.course,
            )
        )
    most = before.manual_points if manual_points is None else manual_points
    now = Assignment(list(names), "" if course.is_built_in else course.title, most)
    ledger.assignments = [each for each in ledger.assignments if each != now] + [now]
    return ledger, [*notices, *_check_manual_points(ledger, names, most)]


def _check_manual_points(ledger: Ledger, names: Sequence[str], most: float | None) -> Iterator[str]:
    """The lecturer's marks need a maximum of their own, or every upload is scaled wrongly."""
    possible = sum(EXERCISES[name].points for name in names)
    for student in ledger.students:
        typed = {column: each.text for column, each in ledger.typed(student, names).items()}
        if (points := number(typed.get(POINTS, "")) or 0) <= 0:
            continue
        if most and points > most:
            raise ValueError(
                tr(
                    "manual_points of {name} is {points:g}, and the most is {most:g}. Change it "
                    "in grades.csv, or give another --manual-points",
                    name=student.name,
                    points=points,
                    most=most,
                )
            )
        if most is None:
            cells = ledger.last_row(student) | typed
            total = points + sum(number(cells.get(name, "")) or 0 for name in names)
            if round(total - possible, 2) > 0:
                raise ValueError(
                    tr(
                        "with your {points:g} in manual_points, {name} has {total:g} of "
                        "{possible:g} points. Give the most that you award, as in "
                        "--manual-points 20, or --manual-points 0 if these are bonuses",
                        points=points,
                        name=student.name,
                        total=total,
                        possible=possible,
                    )
                )
            yield tr(
                "manual_points are added as adjustments, and the possible points stay {possible:g}."
                " If they are marks of their own, give their most with --manual-points.",
                possible=possible,
            )
