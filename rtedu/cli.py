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
from rtedu.classroom.workspace import CourseOption, chosen
from rtedu.engine import validation
from rtedu.engine.console import say
from rtedu.engine.progress import render_until_interrupted
from rtedu.files.scenefile import load_scene
from rtedu.files.tracer_file import blaming, load_tracer
from rtedu.image import GAMMA, filmic, image_path, reinhard

app = typer.Typer(
    help="A course in ray tracing, in JupyterLab.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
export = typer.Typer(help="The course in other forms.", no_args_is_help=True)
app.add_typer(export, name="export")

Solutions = Annotated[bool, typer.Option("--solutions", help="Add the solutions.")]
TONE_CURVES = {"none": None, "filmic": filmic, "reinhard": reinhard}


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(
    context: typer.Context,
    directory: Annotated[
        str | None, typer.Argument(help="Your workspace. Default: the one here, or rtedu-course.")
    ] = None,
    course: CourseOption = None,
) -> None:
    """Find your workspace or make one, and open the course map in JupyterLab.

    Options such as --port=8890 or --no-browser go on to JupyterLab.
    """
    from rtedu.classroom.lab import open_lab

    with plain_errors():
        open_lab([str(directory), *context.args] if directory else context.args, course)


@app.command()
def init(
    directory: Annotated[
        Path | None, typer.Argument(help="The folder to make or to complete.")
    ] = None,
    solutions: Solutions = False,
    course: CourseOption = None,
) -> None:
    """Make a workspace of lessons and exercises. Files that are there already are kept.

    After an upgrade, this adds what is new and lists the notebooks that differ.
    """
    with plain_errors():
        workspace.init(directory, course, solutions)


@app.command()
def render(
    scene: Annotated[str, typer.Argument(help="A TOML file, or a built-in scene's name.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .png, .jpg, .ppm, .exr or .npy file.")
    ],
    tracer: Annotated[
        str, typer.Option(help=f"Your own, as file.py:name, or: {', '.join(tracers.BY_NAME)}")
    ] = "path",
    size: Annotated[str, typer.Option(help="Width x height, in pixels.")] = "640x480",
    samples: Annotated[int, typer.Option(help="Rays per pixel.")] = 64,
    seed: Annotated[int, typer.Option(help="The same seed gives the same picture.")] = 0,
    gamma: Annotated[float, typer.Option(help="1 writes the values as they are.")] = GAMMA,
    sampler: Annotated[str, typer.Option(help="random, or sobol for less noise.")] = "random",
    exposure: Annotated[float, typer.Option(help="In stops: each doubles the light.")] = 0,
    tone: Annotated[str, typer.Option(help=f"A tone curve: {', '.join(TONE_CURVES)}")] = "none",
) -> None:
    """Render a scene to a file. Ctrl-C saves the picture so far."""
    with plain_errors():
        # All that can be refused is refused before the wait, an unwritable output included.
        sides = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", size)
        if sides is None:
            raise ValueError(f"--size must be like 640x480, not {size!r}")
        if tone not in TONE_CURVES:
            raise ValueError(f"--tone must be one of {', '.join(TONE_CURVES)}: {tone!r}")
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
        return say(f"Wrote {output}")
    so_far = f"Wrote the picture so far, with {taken:,} of {samples:,} samples, to {output}"
    say("Interrupted.", so_far if taken else f"Wrote part of the first sample to {output}")
    raise typer.Exit(130)


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(help="Your notebooks, or folders of them.")],
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
    seed: Seed = None,
    extras: Extras = None,
    course: CourseOption = None,
) -> None:
    """Grade your own notebooks as a lecturer would. The exit status is 0 only if all pass."""
    from rtedu.classroom.grading import commands

    with plain_errors(), chosen(course):
        settings = commands.make_settings(seed, timeout, memory, extras or [], pictures=False)
        raise typer.Exit(commands.check(paths, settings))


grade = app.command()(options.grade)


@export.command("html")
def export_html(
    directory: Annotated[Path, typer.Argument(help="The folder for the site.")],
    solutions: Solutions = False,
    course: CourseOption = None,
) -> None:
    """Run the lessons, and write them as a site that reads offline. This takes some minutes."""
    from tqdm import tqdm

    from rtedu.classroom.export import site

    with plain_errors(), chosen(course):
        paths = site.contents(solutions)
        pages = site.export_html(directory, paths)
        written = list(tqdm(pages, "Running", len(paths), leave=False, disable=None))
    say(f"Wrote {len(written)} pages. Open {directory / 'index.html'}")


@export.command("nbgrader")
def export_nbgrader(
    directory: Annotated[Path, typer.Argument(help="An nbgrader course, new or your own.")],
    course: CourseOption = None,
) -> None:
    """Write an nbgrader assignment for each lesson. Files that are there already are kept."""
    from rtedu.classroom.export import nbgrader_course

    with plain_errors(), chosen(course):
        added = nbgrader_course.export_nbgrader(directory)
        config = directory / "nbgrader_config.py"
        say(f"Added {len(added)} files to {directory}, and changed none.")
        if nbgrader_course.INCLUDE not in config.read_text(encoding="utf-8"):
            say(f"For the starter code, add to {config}:\n{nbgrader_course.INCLUDE}")
