"""A lecturer's commands: grade, and those under course."""

from pathlib import Path
from typing import Annotated

import typer

from rtedu.classroom.choosing import chosen, following
from rtedu.classroom.command_line.options import (
    CourseOption,
    Extras,
    LanguageOption,
    Memory,
    Seed,
    Timeout,
    asked_language,
    plain_errors,
)
from rtedu.classroom.grading.job import Settings
from rtedu.classroom.grading.layouts import Layout
from rtedu.courses.course import Course
from rtedu.engine import validation
from rtedu.engine.console import say
from rtedu.engine.language import tr

app = typer.Typer()
courses = typer.Typer(help=tr("Make a course of your own, and hand it out."), no_args_is_help=True)


@app.command(
    help=tr(
        "Grade a class: marks, feedback for each student, and what the class misunderstood.\n\n"
        "Each submission is confined to a folder of its own."
    )
)
def grade(
    source: Annotated[
        Path, typer.Argument(metavar="SUBMISSIONS", help=tr("A folder, or a Moodle or Canvas zip."))
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PATH", help=tr("The folder for the reports."))
    ],
    lesson: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help=tr("As in 03; may be repeated. Default: those worked on.")),
    ] = None,
    course: CourseOption = None,
    language: LanguageOption = None,
    worksheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=tr("Moodle's grading worksheet, or Canvas's gradebook.")),
    ] = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="TITLE", help=tr("Its title in the gradebook."))
    ] = None,
    grade_column: Annotated[
        str | None,
        typer.Option(metavar="HEADER", help=tr("Its header, in a worksheet in another language.")),
    ] = None,
    manual_points: Annotated[
        float | None,
        typer.Option(metavar="POINTS", help=tr("The most that you give by hand, in grades.csv.")),
    ] = None,
    layout: Annotated[Layout | None, typer.Option(help=tr("Default: told from the names."))] = None,
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
    seed: Seed = None,
    extras: Extras = None,
    zip_encoding: Annotated[
        str, typer.Option(metavar="NAME", help=tr("Of the names in the zip."))
    ] = "utf-8",
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help=tr("Default: one for each core."))
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help=tr("A Dask scheduler's address."))
    ] = None,
    trust_submissions: Annotated[
        bool,
        typer.Option(
            "--trust-submissions",
            envvar="RTEDU_TRUST_SUBMISSIONS",
            help=tr("Grade even where they cannot be confined, as on Windows."),
        ),
    ] = False,
) -> None:
    from rtedu.classroom.grading import commands, workers
    from rtedu.classroom.grading.worksheets import read_worksheet

    with plain_errors(), asked_language(language), chosen(course):
        if (assignment or grade_column) and not worksheet:
            raise ValueError(tr("--assignment and --grade-column go with --worksheet FILE"))
        if manual_points is not None:
            validation.number("--manual-points", manual_points, 0, 10**6)
        sheet = read_worksheet(worksheet, assignment, grade_column) if worksheet else None
        settings = commands.make_settings(seed, timeout, memory, extras or [])
        settings = workers.proven(settings, scheduler, trust_submissions)
        arguments = source, output, lesson or [], settings, zip_encoding, jobs, scheduler
        status = commands.grade(
            *arguments, layout=layout, sheet=sheet, manual_points=manual_points, seed=seed
        )
        raise typer.Exit(status)


@courses.command(
    "new", help=tr("Copy our lessons, solutions and checks, for you to cut, edit and add to.")
)
def course_new(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help=tr("A new or empty folder."))],
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help=tr("Default: the folder's name."))
    ] = None,
    language: LanguageOption = None,
) -> None:
    from rtedu.classroom.authoring.new_course import new_course

    with plain_errors(), asked_language(language), following(Course.built_in()):
        say(*new_course(directory, title))


@courses.command(
    "release",
    help=tr("Make sure that the solutions pass and the stubs fail, and write the students' copy."),
)
def course_release(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help=tr("The course's folder."))],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PATH", help=tr("A folder, or a .zip file."))
    ],
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
) -> None:
    from rtedu.classroom.authoring.students_copy import release_course

    with plain_errors(), chosen(directory) as course:
        release_course(course, output, timeout, memory)
