"""The `rtedu` command."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import rtedu
from rtedu import tracers, validation
from rtedu.classroom.workspace import make_workspace, notebooks
from rtedu.image import GAMMA, image_path

app = typer.Typer(
    help="A course in ray tracing, in JupyterLab.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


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
    """Make your workspace if it is missing, and open the first lesson in JupyterLab.

    Options such as --port=8890 or --no-browser go on to JupyterLab.
    """
    options = list(context.args)
    if str(directory).startswith("-"):  # an option for JupyterLab, and no folder
        directory, options = Path("rtedu-course"), [str(directory), *options]
    with _plain_errors():
        make_workspace(directory)
        os.chdir(directory)
    from jupyterlab.labapp import LabApp

    first = notebooks("lessons")[0].name
    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/lessons/{first}", *options])


@app.command()
def init(
    directory: Annotated[Path, typer.Argument(help="The folder to make or to complete.")],
    solutions: Annotated[bool, typer.Option("--solutions", help="Add the solutions.")] = False,
) -> None:
    """Make a workspace of lessons and exercises. Files that are there already are kept."""
    with _plain_errors():
        added = make_workspace(directory, solutions)
    typer.echo(f"Added {len(added)} notebooks to {directory}, and changed none.")


@app.command()
def render(
    scene: Annotated[str, typer.Argument(help="A TOML file, or a built-in scene's name.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png, .ppm or .npy file.")],
    tracer: Annotated[str, typer.Option(help=", ".join(tracers.BY_NAME))] = "path",
    size: Annotated[str, typer.Option(help="Width x height, in pixels.")] = "640x480",
    samples: Annotated[int, typer.Option(help="Rays per pixel.")] = 64,
    seed: Annotated[int, typer.Option(help="The same seed gives the same picture.")] = 0,
    gamma: Annotated[float, typer.Option(help="1 writes the values as they are.")] = GAMMA,
) -> None:
    """Render a scene to a file."""
    with _plain_errors():
        # All that can be refused is refused before the wait.
        sides = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", size)
        if sides is None:
            raise ValueError(f"--size must be like 640x480, not {size!r}")
        if tracer not in tracers.BY_NAME:
            raise ValueError(f"--tracer must be one of {', '.join(tracers.BY_NAME)}: {tracer!r}")
        validation.positive("--gamma", gamma)
        output = image_path(output)
        image = rtedu.render(
            rtedu.load_scene(scene),
            tracers.BY_NAME[tracer],
            width=int(sides[1]),
            height=int(sides[2]),
            samples=samples,
            seed=seed,
        )
        image.save(output, gamma)
    typer.echo(f"Wrote {output}")
