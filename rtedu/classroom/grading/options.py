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
from rtedu.engine.language import tr
from rtedu.files.workspace import current_course

Timeout = Annotated[
    float, typer.Option(help=tr("Seconds of processor time for a statement, or a step of a check."))
]
Memory = Annotated[int, typer.Option(min=500, help=tr("Megabytes for one notebook."))]
Seed = Annotated[int | None, typer.Option(min=1, max=2**63 - 1, help=tr("Repeat an earlier run."))]
Extras = Annotated[
    list[Path] | None,
    typer.Option("--exercises", help=tr("A Python file that registers exercises.")),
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
        Path, typer.Argument(metavar="SUBMISSIONS", help=tr("A folder, or a Moodle or Canvas zip."))
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help=tr("The folder for the reports."))],
    lesson: Annotated[
        list[str] | None,
        typer.Option(help=tr("As in 03; may be repeated. Default: those worked on.")),
    ] = None,
    course: CourseOption = None,
    language: LanguageOption = None,
    worksheet: Annotated[
        Path | None, typer.Option(help=tr("Moodle's grading worksheet, or Canvas's gradebook."))
    ] = None,
    assignment: Annotated[str | None, typer.Option(help=tr("Its title in the gradebook."))] = None,
    grade_column: Annotated[
        str | None, typer.Option(help=tr("Its header, in a worksheet in another language."))
    ] = None,
    manual_points: Annotated[
        float | None, typer.Option(help=tr("The most that you give by hand, in grades.csv."))
    ] = None,
    layout: Annotated[Layout | None, typer.Option(help=tr("Default: told from the names."))] = None,
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
    seed: Seed = None,
    extras: Extras = None,
    zip_encoding: Annotated[str, typer.Option(help=tr("Of the names in the zip."))] = "utf-8",
    jobs: Annotated[int | None, typer.Option(min=1, help=tr("Default: one for each core."))] = None,
    scheduler: Annotated[str | None, typer.Option(help=tr("A Dask scheduler's address."))] = None,
) -> None:
    from rtedu.classroom.grading import commands
    from rtedu.classroom.grading.worksheets import read_worksheet

    with plain_errors(), asked_language(language), chosen(course):
        if (assignment or grade_column) and not worksheet:
            raise ValueError(tr("--assignment and --grade-column go with --worksheet FILE"))
        if manual_points is not None:
            validation.number("--manual-points", manual_points, 0, 10**6)
        if current_course().is_released:
            typer.echo(
                tr(
                    "This is a students' copy: its private parts are missing and its inputs "
                    "are known. Grade with the course's own folder."
                ),
                err=True,
            )
        sheet = read_worksheet(worksheet, assignment, grade_column) if worksheet else None
        settings = commands.make_settings(seed, timeout, memory, extras or [])
        arguments = source, output, lesson or [], settings, zip_encoding, jobs, scheduler
        raise typer.Exit(
            commands.grade(*arguments, layout=layout, sheet=sheet, manual_points=manual_points)
        )
