"""The inspector's widget: the browser asks for a sample, and is sent what to draw and say."""

import math
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from rtedu import tracers
from rtedu.engine import validation
from rtedu.engine.language import later, tr, translated
from rtedu.image import GAMMA, Image
from rtedu.inspector import still, words
from rtedu.inspector.preview import Printout, render_preview
from rtedu.inspector.replay import Inspection, replay
from rtedu.inspector.tree import is_finite
from rtedu.inspector.views import RAY_COLORS, css_color, flatten
from rtedu.rendering.settings import MAX_SAMPLES, RenderSettings, picture_size
from rtedu.scene import Scene
from rtedu.tracers import Tracer
from rtedu.widgets.browser_text import inspector_text
from rtedu.widgets.canvas import PAINTING, failure
from rtedu.widgets.panel import replace_earlier
from rtedu.widgets.redefinition import Follower
from rtedu.widgets.still import bundle, text_block

STILL_RAYS = 12
KEPT = later("The tracer fails now. This is the last picture that worked.")
CHANGED = later(
    "This is not the colour in the picture. Has the tracer or a knob changed since, or "
    "does it use random numbers that are not from `rng`?"
)


class Inspector(anywidget.AnyWidget):
    """A render to click on. `inspection` is the sample on show, and `image` is the render."""

    # As text: given a path, anywidget watches the file and so keeps every instance alive.
    _esm = Path(__file__).with_name("widget.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("widget.css").read_text(encoding="utf-8")
    png = traitlets.Bytes().tag(sync=True)
    report = traitlets.Dict().tag(sync=True)
    text = traitlets.Dict().tag(sync=True)
    inspection: Inspection
    _ipython_display_ = None  # ipywidgets 7 has one, which would show the widget with no still

    def __init__(
        self, settings: RenderSettings, samples: int, gamma: float, pixel: tuple[int, int] | None
    ) -> None:
        self._settings, self._samples, self._gamma = settings, samples, gamma
        self._preview = render_preview(settings, samples)
        self.image = Image(self._preview.pixels)
        super().__init__(png=self.image.png(gamma), text=inspector_text())
        x, y, *_ = pixel or self._preview.trouble or (settings.width // 2, settings.height // 2)
        self.select(x, y)
        self.on_msg(self._answer)
        self._follower = Follower(self._watched, self._redefined)
        replace_earlier(self)

    def _watched(self) -> tuple[Scene, Tracer]:
        return self._settings.scene, self._settings.tracer

    def _redefined(self, watched: tuple[Scene, Tracer]) -> None:
        """Render again, and stay on the pixel. If the new code fails, go to where it does."""
        with PAINTING, self.hold_sync():
            try:
                self._settings = replace(self._settings, scene=watched[0], tracer=watched[1])
                new = render_preview(self._settings, self._samples)
            except (Exception, SystemExit) as error:
                self.report = self.report | {"problem": failure(error), "remarks": translated(KEPT)}
                return
            place = self.inspection.x, self.inspection.y
            if new.brightness is None:
                place = new.trouble[:2] if new.trouble else place
                if self._preview.brightness is not None or KEPT in self._preview.notices:
                    new = replace(new, pixels=self._preview.pixels, notices=[KEPT])
            self._preview, self.image = new, Image(new.pixels)
            self.png = self.image.png(self._gamma)
            self.select(*place)

    def close(self) -> None:
        if hasattr(self, "_follower"):
            self._follower.stop()
        super().close()

    def select(self, x: int, y: int, sample: int | None = None) -> None:
        """Show a sample of pixel (x, y): by default its first NaN, or else its brightest."""
        self._settings.place(x, y, sample or 0)
        if sample is None:
            settings, sample = self._settings, int(self._preview.brightest_sample[y, x])
        else:
            settings = replace(self._settings, jitter=True)
        with PAINTING, redirect_stdout(Printout()) as printed:
            self.inspection = replay(settings, x, y, sample)
        self.report = self._describe(self.inspection, printed.getvalue())

    def another_sample(self) -> None:
        """Go round the picture's samples of this pixel. If it has but one, take new ones."""
        now = self.inspection
        following = 0 if now.sample is None else now.sample + 1
        self.select(now.x, now.y, following % self._samples if self._samples > 1 else following)

    def _answer(self, _: Any, request: dict[str, Any], buffers: Any) -> None:
        try:
            if "pixel" in request:
                self.select(*request["pixel"])
            else:
                self.another_sample()
        finally:
            self.send("ready")  # even after an interrupt, or the browser would wait for ever

    def _remarks(self, seen: Inspection) -> list[str]:
        """How this sample stands to the picture."""
        if seen.sample is not None and not (self._settings.jitter and seen.sample < self._samples):
            return [tr("This sample is a new one, and no part of the picture.")]
        place, remarks = (seen.y, seen.x), []
        if self._preview.brightness is None:
            return []
        brightest = (seen.sample or 0) == self._preview.brightest_sample[place]
        if brightest:
            sound = seen.color is not None and is_finite(seen.color)
            replayed = sum(seen.color or ()) if sound else math.inf
            rendered = self._preview.brightness[place]
            if not math.isclose(replayed, rendered, rel_tol=1e-3, abs_tol=1e-6):
                remarks.append(translated(CHANGED))
        if self._samples > 1:
            mean = words.triple(self.image.pixels[place])
            remarks.append(
                tr(
                    "The pixel is {mean}, the mean of {samples} samples.",
                    mean=mean,
                    samples=self._samples,
                )
            )
            if brightest:
                nan = self._preview.brightness[place] == math.inf
                remarks.append(
                    tr("This is the first NaN.") if nan else tr("This is the brightest.")
                )
        return remarks

    def _describe(self, seen: Inspection, printed: str) -> dict[str, Any]:
        rays = [
            {
                "cells": words.cells(traced),
                "geometry": words.geometry(traced),
                "kind": traced.kind,
                "stroke": RAY_COLORS[traced.kind],
                "shape": traced.hit and traced.hit.index,
                "swatch": traced.color and css_color(traced.color, self._gamma),
            }
            for traced in seen.rays
        ]
        notes = [*seen.notes, *map(translated, self._preview.notices)]
        if printed:
            notes.append(tr("The tracer printed:\n{printed}", printed=printed))
        return {
            "size": [self._settings.width, self._settings.height],
            "pixel": [int(seen.x), int(seen.y)],
            "title": seen.title,
            "remarks": " ".join(self._remarks(seen)),
            "problem": seen.problem,
            "notes": "\n".join(notes),
            "headings": words.headings(),
            "rays": rays,
            "views": flatten(seen.scene, seen.rays),
        }

    def _repr_mimebundle_(self, **options: Any) -> Any:
        seen = self.inspection
        render = self.image.encode(self._gamma), seen.x, seen.y
        picture = still.draw(seen.scene, seen.rays, seen.title, render)
        markup = picture.markup + f"<pre>{text_block(seen.text(STILL_RAYS), 'rays')}</pre>"
        return bundle(self, self, markup, picture.png, seen.text())


def inspect_rays(
    scene: Scene,
    tracer: Tracer = tracers.path,
    *,
    width: int | None = None,
    height: int | None = None,
    samples: int = 1,
    seed: int = 0,
    sampler: str = "random",
    gamma: float = GAMMA,
    pixel: tuple[int, int] | None = None,
) -> Inspector:
    """Render a picture in which a click shows that pixel's rays.

    It opens on `pixel`, an (x, y). Without one, it opens where the tracer fails, if it does, and
    otherwise in the middle. The other arguments are those of `render`.
    """
    samples = validation.whole("samples", samples, 1, MAX_SAMPLES)
    settings = RenderSettings(
        scene, tracer, *picture_size(width, height), seed, samples > 1, sampler
    )
    if pixel is not None:
        if not hasattr(pixel, "__len__") or len(pixel) != 2:
            raise ValueError(
                tr("pixel must be an x and a y, like (10, 20), not {pixel!r:.60}", pixel=pixel)
            )
        pixel = settings.place(*pixel, 0)[:2]
    return Inspector(settings, samples, validation.positive("gamma", gamma), pixel)
