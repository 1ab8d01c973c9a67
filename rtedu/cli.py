"""The `rtedu` command. What is slow to load is imported by the command that needs it."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from rtedu import tracers
from rtedu.classroom import workspace
from rtedu.classroom.grading import options
from rtedu.classroom.grading.job import Settings
from rtedu.classroom.grading.options import Extras, Memory, Seed, Timeout, plain_errors
from rtedu.classroom.workspace import (
    CourseOption,
    LanguageOption,
    asked_language,
    chosen,
    following,
)
from rtedu.engine import validation
from rtedu.engine.console import say
from rtedu.engine.language import ENGLISH, current_language, tr
from rtedu.engine.progress import render_until_interrupted
from rtedu.files.course import Course
from rtedu.files.scenefile import load_scene
from rtedu.files.tracer_file import blaming, load_tracer
from rtedu.image import GAMMA, filmic, image_path, reinhard

app = typer.Typer(
    help=tr("A course in ray tracing, in JupyterLab."),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
export = typer.Typer(help=tr("The course in other forms."), no_args_is_help=True)
app.add_typer(export, name="export")
courses = typer.Typer(help=tr("Make a course of your own, and hand it out."), no_args_is_help=True)
app.add_typer(courses, name="course")

Solutions = Annotated[bool, typer.Option("--solutions", help=tr("Add the solutions."))]
TONE_CURVES = {"none": None, "filmic": filmic, "reinhard": reinhard}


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
        typer.Argument(help=tr("Your workspace. Default: the one here, or rtedu-course.")),
    ] = None,
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    from rtedu.classroom.lab import open_lab

    with plain_errors(), asked_language(language):
        open_lab([str(directory), *context.args] if directory else context.args, course)


@app.command(
    help=tr(
        "Make a workspace of lessons and exercises. Files that are there already are kept.\n\n"
        "After an upgrade, this adds what is new and lists the notebooks that differ."
    )
)
def init(
    directory: Annotated[
        Path | None, typer.Argument(help=tr("The folder to make or to complete."))
    ] = None,
    solutions: Solutions = False,
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    with plain_errors(), asked_language(language):
        workspace.init(directory, course, solutions)


@app.command(help=tr("Render a scene to a file. Ctrl-C saves the picture so far."))
def render(
    scene: Annotated[str, typer.Argument(help=tr("A TOML file, or a built-in scene's name."))],
    output: Annotated[
        Path, typer.Option("--output", "-o", help=tr("A .png, .jpg, .ppm, .exr or .npy file."))
    ],
    tracer: Annotated[
        str,
        typer.Option(
            help=tr("Your own, as file.py:name, or: {names}", names=", ".join(tracers.BY_NAME))
        ),
    ] = "path",
    size: Annotated[str, typer.Option(help=tr("Width x height, in pixels."))] = "640x480",
    samples: Annotated[int, typer.Option(help=tr("Rays per pixel."))] = 64,
    seed: Annotated[int, typer.Option(help=tr("The same seed gives the same picture."))] = 0,
    gamma: Annotated[float, typer.Option(help=tr("1 writes the values as they are."))] = GAMMA,
    sampler: Annotated[str, typer.Option(help=tr("random, or sobol for less noise."))] = "random",
    exposure: Annotated[float, typer.Option(help=tr("In stops: each doubles the light."))] = 0,
    tone: Annotated[
        str, typer.Option(help=tr("A tone curve: {names}", names=", ".join(TONE_CURVES)))
    ] = "none",
) -> None:
    with plain_errors():
        # All that can be refused is refused before the wait, an unwritable output included.
        sides = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", size)
        if sides is None:
            raise ValueError(tr("--size must be like 640x480, not {size!r}", size=size))
        if tone not in TONE_CURVES:
            raise ValueError(
                tr(
                    "--tone must be one of {tone_curves}: {tone!r}",
                    tone_curves=", ".join(TONE_CURVES),
                    tone=tone,
                )
            )
        validation.positive("--gamma", gamma)
        validation.number("--exposure", exposure, -100, 100)
        output, (width, height) = image_path(output), map(int, sides.groups())
        world, function = load_scene(scene), load_tracer(tracer)
        with nullcontext() if tracer in tracers.BY_NAME else blaming(tracer):
            image, taken = render_until_interrupted(
                world, function, width, height, samples, seed, sampler
            )
        image = image.exposed(exposure) if exposure else image
        image = image.tone_mapped(curve) if (curve := TONE_CURVES[tone]) else image
        image.save(output, gamma)
    if taken == samples:
        return say(tr("Wrote {output}", output=output))
    so_far = tr(
        "Wrote the picture so far, with {taken:,} of {samples:,} samples, to {output}",
        taken=taken,
        samples=samples,
        output=output,
    )
    say(
        tr("Interrupted."),
        so_far if taken else tr("Wrote part of the first sample to {output}", output=output),
    )
    raise typer.Exit(130)


@app.command(
    help=tr("Grade your own notebooks as a lecturer would. The exit status is 0 only if all pass.")
)
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help=tr("Notebooks, or folders of them. Default: your workspace's exercises.")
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


grade = app.command(
    help=tr(
        "Grade a class: marks, feedback for each student, and what the class misunderstood.\n\n"
        "This runs the students' code with your rights. It contains accidents, and is no "
        "sandbox."
    )
)(options.grade)


@courses.command(
    "new", help=tr("Copy our lessons, solutions and checks, for you to cut, edit and add to.")
)
def course_new(
    directory: Annotated[Path, typer.Argument(help=tr("A new or empty folder."))],
    title: Annotated[str | None, typer.Option(help=tr("Default: the folder's name."))] = None,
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
    directory: Annotated[Path, typer.Argument(help=tr("The course's folder."))],
    output: Annotated[Path, typer.Option("--output", "-o", help=tr("A folder, or a .zip file."))],
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
) -> None:
    from rtedu.classroom.authoring.students_copy import release_course

    with plain_errors(), chosen(directory) as course:
        release_course(course, output, timeout, memory)


@export.command(
    "html",
    help=tr(
        "Run the lessons, and write them as a site that reads offline. This takes some minutes."
    ),
)
def export_html(
    directory: Annotated[Path, typer.Argument(help=tr("The folder for the site."))],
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


@export.command(
    "nbgrader",
    help=tr("Write an nbgrader assignment for each lesson. Files that are there already are kept."),
)
def export_nbgrader(
    directory: Annotated[Path, typer.Argument(help=tr("An nbgrader course, new or your own."))],
    course: CourseOption = None,
    language: LanguageOption = None,
) -> None:
    from rtedu.classroom.export import nbgrader_course

    with plain_errors(), asked_language(language), chosen(course):
        added = nbgrader_course.export_nbgrader(directory)
        config = directory / "nbgrader_config.py"
        say(
            tr(
                "Added {added} files to {directory}, and changed none.",
                added=len(added),
                directory=directory,
            )
        )
        if nbgrader_course.INCLUDE not in config.read_text(encoding="utf-8"):
            say(
                tr("For the starter code, add to {config}:", config=config), nbgrader_course.INCLUDE
            )


@export.command(
    "gradescope", help=tr("Write a Gradescope autograder, and the zip of it that you upload.")
)
def export_gradescope(
    directory: Annotated[Path, typer.Argument(help=tr("The folder for the autograder."))],
    lesson: Annotated[
        list[str] | None, typer.Option(help=tr("As in 03; may be repeated. Default: all."))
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


if current_language() != ENGLISH:
    # Rich's panels and the automatic summaries both cut off text that has no spaces to break at.
    app.rich_markup_mode = None
    for group in app, export, courses:
        for command in group.registered_commands:
            command.short_help = (command.help or "").partition("\n")[0]
