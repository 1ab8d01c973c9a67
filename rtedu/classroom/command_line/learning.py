"""A learner's commands: lab, init and check."""

from pathlib import Path
from typing import Annotated

import typer

from rtedu.classroom import workspace
from rtedu.classroom.command_line.options import (
    CourseOption,
    Extras,
    LanguageOption,
    Memory,
    Seed,
    Solutions,
    Timeout,
    asked_language,
    plain_errors,
)
from rtedu.classroom.grading.job import Settings
from rtedu.engine.language import tr

app = typer.Typer()


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    help=tr(
        "Find your workspace or make one, and open the course map in JupyterLab.\n\n"
        "Options such as --port=8890 or --no-browser go on to JupyterLab."
    ),
)
def lab(
    context: typer.Context,
    directory: Annotated[
        str | None,
        typer.Argument(
            metavar="DIR", help=tr("Your workspace. Default: the one here, or rtedu-course.")
        ),
    ] = None,
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    from rtedu.classroom.lab import open_lab

    with plain_errors(), asked_language(language):
        open_lab([str(directory), *context.args] if directory else context.args, course)


@app.command(
    help=tr(
        "Make a workspace of lessons and exercises. What you have changed is kept.\n\n"
        "After an upgrade, this adds what is new, renews what you have not changed, and lists the "
        "other notebooks."
    )
)
def init(
    directory: Annotated[
        Path | None, typer.Argument(metavar="DIR", help=tr("The folder to make or to complete."))
    ] = None,
    solutions: Solutions = False,
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    with plain_errors(), asked_language(language):
        workspace.init(directory, course, solutions)


@app.command(
    help=tr("Grade your own notebooks as a lecturer would. The exit status is 0 only if all pass.")
)
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH",
            help=tr("Notebooks, folders, or lessons as in 03. Default: all that you have begun."),
        ),
    ] = None,
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
    seed: Seed = None,
    extras: Extras = None,
    course: CourseOption = None,
    as_json: Annotated[bool, typer.Option("--json", help=tr("Print the results as JSON."))] = False,
    language: LanguageOption = None,
) -> None:
    from rtedu.classroom.grading import self_check

    with plain_errors(), asked_language(language):
        status = self_check.check(paths or [], course, seed, timeout, memory, extras or [], as_json)
    raise typer.Exit(status)
