"""The command render."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from rtedu import tracers
from rtedu.assets.loading import load_scene
from rtedu.classroom.command_line.options import plain_errors
from rtedu.classroom.command_line.tracer_file import blaming, load_tracer
from rtedu.engine import validation
from rtedu.engine.console import say
from rtedu.engine.language import tr
from rtedu.image import GAMMA, TONE_CURVES, image_path
from rtedu.rendering.progress import render_until_interrupted

TONES = {"none": None, **TONE_CURVES}

app = typer.Typer()


@app.command(help=tr("Render a scene to a file. Ctrl-C saves the picture so far."))
def render(
    scene: Annotated[
        str, typer.Argument(metavar="SCENE", help=tr("A TOML file, or a built-in scene's name."))
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help=tr("A .png, .jpg, .ppm, .exr or .npy file.")
        ),
    ],
    tracer: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help=tr("Your own, as file.py:name, or: {names}", names=", ".join(tracers.BY_NAME)),
        ),
    ] = "path",
    size: Annotated[
        str, typer.Option(metavar="WxH", help=tr("Width x height, in pixels."))
    ] = "640x480",
    samples: Annotated[int, typer.Option(metavar="N", help=tr("Rays per pixel."))] = 64,
    seed: Annotated[
        int, typer.Option(metavar="N", help=tr("The same seed gives the same picture."))
    ] = 0,
    gamma: Annotated[
        float, typer.Option(metavar="NUMBER", help=tr("1 writes the values as they are."))
    ] = GAMMA,
    sampler: Annotated[
        str, typer.Option(metavar="NAME", help=tr("random, or sobol for less noise."))
    ] = "random",
    exposure: Annotated[
        float, typer.Option(metavar="STOPS", help=tr("In stops: each doubles the light."))
    ] = 0,
    tone: Annotated[
        str, typer.Option(metavar="CURVE", help=tr("A tone curve: {names}", names=", ".join(TONES)))
    ] = "none",
) -> None:
    with plain_errors():
        # All that can be refused is refused before the wait, an unwritable output included.
        sides = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", size)
        if sides is None:
            raise ValueError(tr("--size must be like 640x480, not {size!r}", size=size))
        curve = validation.choice("--tone", tone, TONES)
        validation.positive("--gamma", gamma)
        validation.number("--exposure", exposure, -100, 100)
        output, (width, height) = image_path(output), map(int, sides.groups())
        world, function = load_scene(scene), load_tracer(tracer)
        with nullcontext() if tracer in tracers.BY_NAME else blaming(tracer):
            image, taken = render_until_interrupted(
                world, function, width, height, samples, seed, sampler
            )
        image = image.exposed(exposure) if exposure else image
        image = image.tone_mapped(curve) if curve else image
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
