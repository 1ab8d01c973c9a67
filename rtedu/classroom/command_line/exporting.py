"""The commands under export."""

from pathlib import Path
from typing import Annotated

import typer

from rtedu.classroom.choosing import chosen
from rtedu.classroom.command_line.options import (
    CourseOption,
    Extras,
    LanguageOption,
    Memory,
    Solutions,
    Timeout,
    asked_language,
    plain_errors,
)
from rtedu.classroom.grading.job import Settings
from rtedu.engine.console import say
from rtedu.engine.language import tr

app = typer.Typer(help=tr("The course in other forms."), no_args_is_help=True)


@app.command(
    "html",
    help=tr(
        "Run the lessons, and write them as a site that reads offline. This takes some minutes."
    ),
)
def export_html(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help=tr("The folder for the site."))],
    solutions: Solutions = False,
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    from tqdm import tqdm

    from rtedu.classroom.export import site

    with plain_errors(), asked_language(language), chosen(course):
        paths = site.contents(solutions)
        pages = site.export_html(directory, paths)
        written = list(tqdm(pages, tr("Running"), len(paths), leave=False, disable=None))
        index = directory / "index.html"
        say(tr("Wrote {written} pages. Open {directory}", written=len(written), directory=index))


@app.command(
    "nbgrader",
    help=tr("Write an nbgrader assignment for each lesson. Files that are there already are kept."),
)
def export_nbgrader(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help=tr("An nbgrader course, new or your own."))
    ],
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    from rtedu.classroom.export import nbgrader_course

    with plain_errors(), asked_language(language), chosen(course) as used:
        added = nbgrader_course.export_nbgrader(directory)
        config = directory / "nbgrader_config.py"
        say(
            tr(
                "Added {added} files to {directory}, and changed none.",
                added=len(added),
                directory=directory,
            )
        )
        if cut := [name for name in used.unlisted if (directory / "source" / name).exists()]:
            say(tr("Cut from the course, but still in source/: {names}", names=", ".join(cut)))
        if nbgrader_course.INCLUDE not in config.read_text(encoding="utf-8"):
            say(
                tr("For the starter code, add to {config}:", config=config), nbgrader_course.INCLUDE
            )


@app.command(
    "gradescope", help=tr("Write a Gradescope autograder, and the zip of it that you upload.")
)
def export_gradescope(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help=tr("The folder for the autograder."))
    ],
    lesson: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help=tr("As in 03; may be repeated. Default: all.")),
    ] = None,
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
    extras: Extras = None,
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    from rtedu.classroom.export import gradescope

    with plain_errors(), asked_language(language), chosen(course):
        say(*gradescope.export(directory, lesson or [], timeout, memory, extras or []))
