"""Take one sample again under the recorder, and keep all that happened."""

import html
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rtedu.engine.errors import learners_line, summary
from rtedu.engine.language import tr, tr_n, translated
from rtedu.inspector import still, words
from rtedu.inspector.recorder import MAX_RAYS, Recorder, TracedRay
from rtedu.inspector.surfaces import is_sound, settle_hits
from rtedu.inspector.tree import grow, is_finite
from rtedu.rendering.settings import RenderSettings, as_color, picture_size
from rtedu.scene import Scene
from rtedu.tracers import Tracer
from rtedu.usercode.deadline import time_limit
from rtedu.vector import Vec3

PATIENCE = 3.0  # seconds for one sample, and a second more for each thousand shapes


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """What happened in one sample. It prints as a tree, and a notebook also draws it."""

    scene: Scene
    x: int
    y: int
    sample: int | None  # None is the ray through the pixel's centre
    rays: list[TracedRay]  # each before its children, so the camera ray is first
    color: Vec3 | None  # None if the tracer did not return one
    error: Exception | None
    truncated: bool  # whether there were more rays than these

    @property
    def root(self) -> TracedRay:
        """The camera ray."""
        return self.rays[0]

    @property
    def title(self) -> str:
        place = tr("Pixel ({x}, {y})", x=self.x, y=self.y)
        if self.sample is not None:
            place = tr("Pixel ({x}, {y}), sample {sample}", x=self.x, y=self.y, sample=self.sample)
        result = tr("no colour") if self.color is None else words.triple(self.color)
        count = len(self.rays)
        if self.truncated:
            return tr(
                "{place}: {result}, from {count}+ rays", place=place, result=result, count=count
            )
        return tr_n(
            "{place}: {result}, from {count} ray",
            "{place}: {result}, from {count} rays",
            count,
            place=place,
            result=result,
        )

    @property
    def problem(self) -> str:
        """What went wrong and where, or "" if nothing did."""
        if self.error is not None:
            cause = summary(self.error)
            if isinstance(self.error, TimeoutError | RecursionError):
                cause = tr("{cause}. Does every loop and every recursion have an end?", cause=cause)
            return (
                tr("{cause}\nAt {line}", cause=cause, line=line)
                if (line := learners_line(self.error))
                else cause
            )
        if self.color is not None and is_finite(self.color):
            return ""
        broken = [r for r in self.rays if r.color is not None and not is_finite(r.color)]
        source = next(r for r in broken if not set(r.children) & set(broken))
        return tr(
            "The colour is not finite, and that starts in the call for ray {number}.",
            number=source.number,
        )

    @property
    def notes(self) -> list[str]:
        """Footnotes to the tree."""
        untested = any(is_sound(r.ray) and not r.tested for r in self.rays)
        cut = tr("Only the first {max_rays} rays were recorded.", max_rays=MAX_RAYS)
        notes = (translated(words.UNTESTED), untested), (cut, self.truncated)
        return [note for note, applies in notes if applies]

    def text(self, limit: int = words.MAX_LINES) -> str:
        """The tree, with at most `limit` of its rays."""
        lines = [self.title, self.problem, *words.table(self.rays, limit), *self.notes]
        return "\n".join(filter(None, lines))

    def __repr__(self) -> str:
        return self.text()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        bundle = still.draw(self.scene, self.rays, self.title)._repr_mimebundle_()
        style = "line-height:1.25;white-space:pre;overflow:auto;max-height:32em"
        bundle["text/html"] += f'<pre style="{style}">{html.escape(self.text())}</pre>'
        return bundle


def replay(settings: RenderSettings, x: int, y: int, sample: int) -> Inspection:
    """Record one sample of `settings`. Whatever the tracer raises is kept, and not raised."""
    ray, rng = settings.start(*settings.place(x, y, sample))
    recorder = Recorder(settings.scene, ray)
    color = error = None
    with suppress(
        Exception
    ):  # build the trees first: that takes long for a mesh, and no ray is in it
        settings.scene.intersect(ray)
    seconds = PATIENCE + len(settings.scene.shapes) // 1000
    try:
        # The processor's clock stands still while a debugger waits at a breakpoint.
        with settings.seeded(x, y, sample):
            with recorder.watching(), time_limit(seconds, time.process_time):
                color = as_color(settings.tracer(settings.scene, ray, rng), settings.tracer)
    except Exception as raised:
        error = raised
    recorder.rays[0].color = color
    settle_hits(recorder.scene, recorder.rays, recorder.own_tests)
    rays = grow(recorder.scene, recorder.rays, recorder.random)
    which = sample if settings.jitter else None
    return Inspection(recorder.scene, x, y, which, rays, color, error, recorder.overflowed)


def inspect_pixel(
    scene: Scene,
    tracer: Tracer,
    x: int,
    y: int,
    *,
    width: int | None = None,
    height: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    sampler: str = "random",
) -> Inspection:
    """Trace one ray of a render, as `trace_pixel` does, and return the tree of rays it led to.

    The ray goes through the centre of pixel (x, y), as in a render of one sample. Give `sample`,
    counting from 0, for that very sample of a render of several.
    """
    settings = RenderSettings(
        scene, tracer, *picture_size(width, height), seed, sample is not None, sampler
    )
    return replay(settings, x, y, sample or 0)
