"""A student's picture for the gallery: the one that they handed in, or else a render."""

import math
import time
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import PIL.Image

from rtedu import Scene, tracers
from rtedu.checks.projects import Project
from rtedu.classroom.grading.job import PICTURE_SUFFIXES, Portrait
from rtedu.classroom.grading.thumbnails import encoded, opened
from rtedu.engine.errors import is_library
from rtedu.engine.language import later
from rtedu.rendering.film import Film
from rtedu.usercode.deadline import time_limit

# The width, the most samples, and the seconds of processor time that a render aims at.
SCENE_RENDER, PROJECT_RENDER = (640, 32, 2.0), (960, 256, 8.0)
PROBE = 32, 24
# In a project's text, in place of a number that rests on a statement which did not finish.
UNMEASURED = later("[not measured]")

Files = Mapping[tuple[str, ...], bytes]


def portrait(
    name: str,
    work: Any,
    own_tracer: tracers.Tracer | None,
    files: Files,
    patience: float,
    shown: Callable[[str], str] = str,
) -> Portrait | None:
    """`work` is what exercise `name` returned. `own_tracer` is for a scene that names none.

    The project's own words go through `shown`.
    """
    project = work if isinstance(work, Project) else Project(work, own_tracer or tracers.path)
    title, validation = shown(str(project.title)[:200]), shown(str(project.validation)[:5000])
    if _is_handed_in(project, name, files) or not isinstance(project.scene, Scene):
        # The reports take the picture from the submission itself, so only its name goes back.
        named = str(project.picture or "")[:500]
        return Portrait("handed in", named, title, validation, False, "", "", "")
    effort = PROJECT_RENDER if project is work else SCENE_RENDER
    code = getattr(project.tracer, "__code__", None)
    origin: Any = "library" if code and is_library(code.co_filename) else "own tracer"
    try:
        with time_limit(patience, time.process_time):
            picture = _render(project, *effort)
    except (Exception, SystemExit):
        origin, project = "own tracer failed", replace(project, tracer=tracers.path)
        picture = _render(project, *effort)
    tracer = str(getattr(project.tracer, "__name__", type(project.tracer).__name__))
    return Portrait(origin, tracer[:100], title, validation, *encoded(picture))


def _is_handed_in(project: Project, name: str, files: Files) -> bool:
    """A file that the notebook has just written does not count, as it may be a draft."""
    named = [PureWindowsPath(str(project.picture)).name] if project.picture else []
    wanted = {unicodedata.normalize("NFC", file).lower() for file in named}
    wanted |= {name.lower() + suffix for suffix in PICTURE_SUFFIXES}
    for parts, contents in files.items():
        with suppress(Exception):  # Pillow has a different one for each way of being damaged
            if parts[-1].lower() in wanted and opened(contents):
                return True
    return False


def _render(project: Project, width: int, most: int, seconds: float) -> PIL.Image.Image:
    """A slow tracer gets fewer samples, and then fewer pixels."""
    probe = Film(project.scene, project.tracer, *PROBE, threads=1)
    probe.add(1)  # the first pass has costs that no other has
    began = time.process_time()
    probe.add(1)
    affordable = seconds * math.prod(PROBE) / max(time.process_time() - began, 1e-4)
    width = int(min(width, max(PROBE[0], math.sqrt(affordable / 0.75 / 2))))
    film = Film(project.scene, project.tracer, width, width * 3 // 4, sampler="sobol")
    began = time.process_time()
    while film.samples < 2 or (film.samples < most and time.process_time() < began + seconds):
        film.add(2)
    return PIL.Image.fromarray(film.image().encode())
