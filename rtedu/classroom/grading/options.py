"""The command line of `rtedu grade`, and the options that `rtedu check` shares with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from rtedu.classroom.grading.job import Settings
from rtedu.classroom.grading.layouts import Layout
from rtedu.classroom.workspace import CourseOption, LanguageOption, asked_language, chosen
from rtedu.engine import validation
from rtedu.files.workspace import current_course

Timeout = Annotated[
    float, typer.Option(help="Seconds of processor time for a statement, or a step of a check.")
]
Memory = Annotated[int, typer.Option(min=500, help="Megabytes for one notebook.")]
Seed = Annotated[int | None, typer.Option(min=1, max=2**63 - 1, help="Repeat an earlier run.")]
Extras = Annotated[
    list[Path] | None, typer.Option("--exercises", help="A Python file that registers exercises.")
]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report bad input in one line, with no traceback."""
    try:
        yield
    except (ValueError, OSError) as error:
        typer.echo(f"rtedu: {error}", err=True)
        raise typer.Exit(1) from None


def grade(
    source: Annotated[
        Path, typer.Argument(metavar="SUBMISSIONS", help="A folder, or a Moodle or Canvas zip.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the reports.")],
    lesson: Annotated[
        list[str] | None, typer.Option(help="As in 03; may be repeated. Default: those worked on.")
    ] = None,
    course: CourseOption = None,
    language: LanguageOption = None,
    worksheet: Annotated[
        Path | None, typer.Option(help="Moodle's grading worksheet, or Canvas's gradebook.")
    ] = None,
    assignment: Annotated[str | None, typer.Option(help="Its title in the gradebook.")] = None,
    grade_column: Annotated[
        str | None, typer.Option(help="Its header, in a worksheet in another language.")
    ] = None,
    manual_points: Annotated[
        float | None, typer.Option(help="The most that you give by hand, in grades.csv.")
    ] = None,
    layout: Annotated[Layout | None, typer.Option(help="Default: told from the names.")] = None,
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
    seed: Seed = None,
    extras: Extras = None,
    zip_encoding: Annotated[str, typer.Option(help="Of the names in the zip.")] = "utf-8",
    jobs: Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
) -> None:
    """Grade a class: marks, feedback for each student, and what the class misunderstood.

    This runs the students' code with your rights. It contains accidents, and is no sandbox.
    """
    from rtedu.classroom.grading import commands
    from rtedu.classroom.grading.worksheets import read_worksheet

    with plain_errors(), asked_language(language), chosen(course):
        if (assignment or grade_column) and not worksheet:
            raise ValueError("--assignment and --grade-column go with --worksheet FILE")
        if manual_points is not None:
            validation.number("--manual-points", manual_points, 0, 10**6)
        if current_course().is_released:
            typer.echo(
                "This is a students' copy: its private parts are missing and its inputs are "
                "known. Grade with the course's own folder.",
                err=True,
            )
        sheet = read_worksheet(worksheet, assignment, grade_column) if worksheet else None
        settings = commands.make_settings(seed, timeout, memory, extras or [])
        arguments = source, output, lesson or [], settings, zip_encoding, jobs, scheduler
        raise typer.Exit(
            commands.grade(*arguments, layout=layout, sheet=sheet, manual_points=manual_points)
        )
