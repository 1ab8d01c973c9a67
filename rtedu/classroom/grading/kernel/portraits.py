"""A student's picture for the gallery: the one that they handed in, or else a render."""

import base64
import io
import math
import time
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import PIL.Image
import PIL.ImageOps
import PIL.ImageSequence

from rtedu import Scene, tracers
from rtedu.checks.projects import PICTURE_FORMATS, Project
from rtedu.classroom.grading.job import PICTURE_SUFFIXES, Portrait
from rtedu.engine.errors import is_library
from rtedu.rendering.film import Film
from rtedu.rendering.settings import MAX_SIDE
from rtedu.usercode.deadline import time_limit

PREVIEW, THUMBNAIL = 1024, 400  # the longer side, in pixels
MAX_ANIMATION = 10**8  # pixels in all frames; of a longer one, the first frame is shown
# The width, the most samples, and the seconds of processor time that a render aims at.
SCENE_RENDER, PROJECT_RENDER = (640, 32, 2.0), (960, 256, 8.0)
PROBE = 32, 24

Files = Mapping[tuple[str, ...], bytes]


def portrait(
    name: str, work: Any, own_tracer: tracers.Tracer | None, files: Files, patience: float
) -> Portrait | None:
    """`work` is what exercise `name` returned. `own_tracer` is for a scene that names none."""
    project = work if isinstance(work, Project) else Project(work, own_tracer or tracers.path)
    title, validation = str(project.title)[:200], str(project.validation)[:5000]
    if picture := _handed_in(project, name, files):
        return Portrait("handed in", "", title, validation, *_encoded(picture))
    if not isinstance(project.scene, Scene):
        return None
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
    return Portrait(origin, tracer[:100], title, validation, *_encoded(picture))


def _handed_in(project: Project, name: str, files: Files) -> PIL.Image.Image | None:
    """Never a file that the notebook has just written, since its renders were grey."""
    named = [PureWindowsPath(str(project.picture)).name] if project.picture else []
    beside = {parts[0].lower(): contents for parts, contents in files.items() if len(parts) == 1}
    for file in named + [name + suffix for suffix in PICTURE_SUFFIXES]:
        try:
            contents = beside[unicodedata.normalize("NFC", file).lower()]
            picture = PIL.Image.open(io.BytesIO(contents), formats=PICTURE_FORMATS)
            if max(picture.size) <= MAX_SIDE:
                picture.load()
                return picture
        except Exception:  # Pillow has a different one for each way of being damaged
            continue
    return None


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


def _encoded(picture: PIL.Image.Image) -> tuple[bool, str, str, str]:
    """Only its pixels are kept, since a file's metadata may name its author."""
    still, is_jpeg = _pixels(picture), picture.format == "JPEG"
    count = getattr(picture, "n_frames", 1)
    if is_jpeg:
        full = _base64(still, "jpeg", quality=95)
    elif 1 < count <= MAX_ANIMATION / math.prod(picture.size):
        frames = [(_pixels(f), f.info.get("duration")) for f in PIL.ImageSequence.Iterator(picture)]
        later, durations = [f for f, _ in frames[1:]], [d or 100 for _, d in frames]
        full = _base64(still, "png", save_all=True, append_images=later, duration=durations)
    else:
        full = _base64(still, "png", compress_level=3)
    smaller = []
    for side in PREVIEW, THUMBNAIL:
        still.thumbnail((side, side))
        smaller.append(_base64(still, "jpeg", quality=88))
    return is_jpeg, full, smaller[0], smaller[1]


def _pixels(picture: PIL.Image.Image) -> PIL.Image.Image:
    upright = (PIL.ImageOps.exif_transpose(picture) or picture).convert("RGB")
    upright.info = {}
    return upright


def _base64(picture: PIL.Image.Image, kind: str, **options: Any) -> str:
    picture.save(file := io.BytesIO(), kind, **options)
    return base64.b64encode(file.getvalue()).decode()
