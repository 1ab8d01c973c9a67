"""The `rtedu` command."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from rtedu import tracers
from rtedu.classroom.grading.job import Settings
from rtedu.classroom.workspace import COURSE_MAP, differing, make_workspace
from rtedu.engine import validation
from rtedu.engine.progress import render_until_interrupted
from rtedu.files.scenefile import load_scene
from rtedu.image import GAMMA, image_path

app = typer.Typer(
    help="A course in ray tracing, in JupyterLab.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
export = typer.Typer(help="The course in other forms.", no_args_is_help=True)
app.add_typer(export, name="export")

Timeout = Annotated[float, typer.Option(help="Seconds for a statement, or a step of a check.")]
Memory = Annotated[int, typer.Option(min=500, help="Megabytes for one notebook.")]
Seed = Annotated[int | None, typer.Option(min=1, max=2**63 - 1, help="Repeat an earlier run.")]
Extras = Annotated[
    list[Path] | None, typer.Option("--exercises", help="A Python file that registers exercises.")
]


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Report bad input in one line, with no traceback."""
    try:
        yield
    except (ValueError, OSError) as error:
        typer.echo(f"rtedu: {error}", err=True)
        raise typer.Exit(1) from None


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(
    context: typer.Context,
    directory: Annotated[Path, typer.Argument(help="Your workspace.")] = Path("rtedu-course"),
) -> None:
    """Make your workspace if it is missing, and open the course map in JupyterLab.

    Options such as --port=8890 or --no-browser go on to JupyterLab.
    """
    options = list(context.args)
    if str(directory).startswith("-"):  # an option for JupyterLab, and no folder
        directory, options = Path("rtedu-course"), [str(directory), *options]
    with _plain_errors():
        make_workspace(directory)
        os.chdir(directory)
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/lessons/{COURSE_MAP}", *options])


@app.command()
def init(
    directory: Annotated[Path, typer.Argument(help="The folder to make or to complete.")],
    solutions: Annotated[bool, typer.Option("--solutions", help="Add the solutions.")] = False,
) -> None:
    """Make a workspace of lessons and exercises. Files that are there already are kept.

    After an upgrade, this adds what is new and lists the notebooks that differ.
    """
    with _plain_errors():
        added = make_workspace(directory, solutions)
    typer.echo(f"Added {len(added)} notebook{'s' * (len(added) != 1)} to {directory}.")
    if kept := differing(directory):
        typer.echo("These differ from this version's, and were kept as they are:")
        for path in kept:
            typer.echo(f"  {path.relative_to(directory).as_posix()}")
        typer.echo("For a fresh copy of one, rename it and run this again.")


@app.command()
def render(
    scene: Annotated[str, typer.Argument(help="A TOML file, or a built-in scene's name.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png, .ppm or .npy file.")],
    tracer: Annotated[str, typer.Option(help=", ".join(tracers.BY_NAME))] = "path",
    size: Annotated[str, typer.Option(help="Width x height, in pixels.")] = "640x480",
    samples: Annotated[int, typer.Option(help="Rays per pixel.")] = 64,
    seed: Annotated[int, typer.Option(help="The same seed gives the same picture.")] = 0,
    gamma: Annotated[float, typer.Option(help="1 writes the values as they are.")] = GAMMA,
    sampler: Annotated[str, typer.Option(help="random, or sobol for less noise.")] = "random",
) -> None:
    """Render a scene to a file. Ctrl-C saves the picture so far."""
    with _plain_errors():
        # All that can be refused is refused before the wait.
        sides = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", size)
        if sides is None:
            raise ValueError(f"--size must be like 640x480, not {size!r}")
        if tracer not in tracers.BY_NAME:
            raise ValueError(f"--tracer must be one of {', '.join(tracers.BY_NAME)}: {tracer!r}")
        validation.positive("--gamma", gamma)
        output = image_path(output)
        width, height = map(int, sides.groups())
        image, taken = render_until_interrupted(
            load_scene(scene), tracers.BY_NAME[tracer], width, height, samples, seed, sampler
        )
        image.save(output, gamma)
    if taken < samples:
        count = f"{taken:,} of {samples:,} samples" if taken else "part of the first sample"
        typer.echo(f"Interrupted. Wrote the picture so far, with {count}, to {output}")
        raise typer.Exit(130)
    typer.echo(f"Wrote {output}")


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(help="Your notebooks, or folders of them.")],
    timeout: Timeout = Settings.timeout,
    memory: Memory = Settings.memory,
    seed: Seed = None,
    extras: Extras = None,
) -> None:
    """Grade your own notebooks as a lecturer would. The exit status is 0 only if all pass."""
    from rtedu.classroom.grading import commands

    with _plain_errors():
        settings = commands.make_settings(seed, timeout, memory, extras or [], pictures=False)
        raise typer.Exit(commands.check(paths, settings))


@app.command()
def grade(
    source: Annotated[
        Path, typer.Argument(metavar="SUBMISSIONS", help="A folder, or a Moodle or Canvas zip.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the reports.")],
    lesson: Annotated[
        list[str] | None, typer.Option(help="As in 03; may be repeated. Default: all handed in.")
    ] = None,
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

    with _plain_errors():
        settings = commands.make_settings(seed, timeout, memory, extras or [])
        raise typer.Exit(
            commands.grade(source, output, lesson or [], settings, zip_encoding, jobs, scheduler)
        )


@export.command("html")
def export_html(
    directory: Annotated[Path, typer.Argument(help="The folder for the site.")],
    solutions: Annotated[bool, typer.Option("--solutions", help="Add the solutions.")] = False,
) -> None:
    """Run the lessons, and write them as a site that reads offline. This takes some minutes."""
    from tqdm import tqdm

    from rtedu.classroom.export import site

    with _plain_errors():
        paths = site.contents(solutions)
        pages = site.export_html(directory, paths)
        written = list(tqdm(pages, "Running", len(paths), leave=False, disable=None))
    typer.echo(f"Wrote {len(written)} pages. Open {directory / 'index.html'}")


@export.command("nbgrader")
def export_nbgrader(
    directory: Annotated[Path, typer.Argument(help="An nbgrader course, new or your own.")],
) -> None:
    """Write an nbgrader assignment for each lesson. Files that are there already are kept."""
    from rtedu.classroom.export import nbgrader_course

    with _plain_errors():
        added = nbgrader_course.export_nbgrader(directory)
        config = directory / "nbgrader_config.py"
        typer.echo(f"Added {len(added)} files to {directory}, and changed none.")
        if nbgrader_course.INCLUDE not in config.read_text(encoding="utf-8"):
            typer.echo(f"For the starter code, add to {config}:\n{nbgrader_course.INCLUDE}")
