"""`live`: a picture that converges while you watch, and that you can walk round."""

import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from rtedu import Camera, Image, Scene, tracers
from rtedu.engine import validation
from rtedu.engine.language import later, tr, tr_n, translated
from rtedu.image import GAMMA
from rtedu.rendering.settings import MAX_SAMPLES, RenderSettings
from rtedu.tracers import Tracer
from rtedu.widgets.bindings import Bindings, Controls
from rtedu.widgets.canvas import PAINTING, SETTLE, Event
from rtedu.widgets.frame import Frame
from rtedu.widgets.orbit import aimed, carried_over, orbit, seen_from
from rtedu.widgets.panel import Panel
from rtedu.widgets.progressive import Abandoned, ProgressiveRender
from rtedu.widgets.redefinition import Follower

MAX_SIDE = 2048
# A still gets its samples within this much processor time, which a busy machine does not eat into.
STILL_SAMPLES, STILL_SECONDS = 32, float(os.environ.get("RTEDU_STILL_SECONDS", 0.8))
TURN, ZOOM = 2.5, 1.1  # radians for a drag of the picture's height; the factor for a wheel's notch


def live(
    scene: Scene | Callable[..., Scene],
    tracer: Tracer | Mapping[str, Tracer] = tracers.path,
    *,
    controls: Controls | None = None,
    width: int = 480,
    height: int = 360,
    samples: int = 4096,
    seed: int = 0,
    sampler: str = "random",
    denoise: bool = False,
    gamma: float = GAMMA,
    alt: str = later("A ray-traced picture that sharpens as samples arrive"),
) -> "Live":
    """Show `scene` as it converges, up to `samples` in each pixel. Drag the picture to orbit.

    A dict of {caption: tracer} shows several side by side, at equal samples. `controls` binds
    ipywidgets controls: {knob: slider} sets a Knob, and {"radius": slider} calls a function
    given in place of the scene, as `scene(radius=...)`. `denoise` sets the Denoise button.
    """
    alt, denoise = translated(alt), validation.flag("denoise", denoise)
    view = Live(
        scene, tracer, controls or {}, width, height, samples, seed, gamma, alt, sampler, denoise
    )
    view.borrowed = view.controls
    return view


class Live(Panel):
    """The widget that `live` returns. Unlike `live`, it closes its controls when it is closed."""

    def __init__(
        self,
        scene: Scene | Callable[..., Scene],
        tracer: Tracer | Mapping[str, Tracer],
        controls: Controls,
        width: int = 480,
        height: int = 360,
        samples: int = 4096,
        seed: int = 0,
        gamma: float = GAMMA,
        alt: str = "",
        sampler: str = "random",
        denoise: bool | None = None,  # None leaves out its button
    ) -> None:
        self.comm = None  # so that closing a widget whose arguments were refused does nothing
        named = (
            {str(k): v for k, v in tracer.items()} if isinstance(tracer, Mapping) else {"": tracer}
        )
        validation.whole(tr("the number of tracers"), len(named), 1, 4)
        width = validation.whole("width", width, 1, MAX_SIDE)
        height = validation.whole("height", height, 1, MAX_SIDE)
        for each in named.values():
            RenderSettings(
                Scene() if callable(scene) else scene, each, width, height, seed, sampler=sampler
            )
        self._bindings = Bindings(scene, controls)
        samples = validation.whole("samples", samples, 1, MAX_SAMPLES)
        gamma = validation.positive("gamma", gamma)

        self.render = ProgressiveRender(
            named, width, height, samples, gamma, seed=seed, sampler=sampler
        )
        self.paused, self.render.denoise = False, bool(denoise)
        self._source = scene
        self._home: Camera | None = None  # the scene's own camera
        self._moved: Camera | None = None  # where the viewer has taken it
        self._built: Scene | None = None  # by the scene's function
        self._viewed: tuple[Scene, Scene] | None = None  # as it was given, and as it is shown
        self._fallback: Frame | None = None  # from before a redefinition, until the new one works
        self._outdated = True
        with PAINTING:
            self._bindings.follow(self._watched())
            self._bindings.set_knobs(force=True)
        listens = ["drag", "zoom", "pause", "reset", "save", *["denoise"] * (denoise is not None)]
        super().__init__(
            self.paint, dict.fromkeys(controls.values()), self.handle,
            width=width, height=height, count=len(named), alt=alt, listens=listens,
        )  # fmt: skip
        self.canvas.give_way = self.render.abandon
        self._follower = Follower(self._watched, self._redefined)

    exposure = property(lambda self: self.render, doc="The earlier name of `render`.")

    def _watched(self) -> tuple[Any, Mapping[str, Tracer]]:
        with PAINTING:  # so that a cell starts only when the running step has ended
            return self._source, self.render.tracers

    def _redefined(self, watched: tuple[Any, Mapping[str, Tracer]]) -> None:
        with PAINTING:
            self._source, self.render.tracers = watched
            self._bindings.follow(watched)
            self._fallback = self._fallback or self.canvas.frame
            self.render.cost = math.inf  # the new code may be far slower
            self.changed()
            if self.canvas.frame.failed:  # or a view that is out of sight would keep its error
                self.canvas.catch_up(self.snapshot)

    @property
    def scene(self) -> Scene:
        """The scene as it is shown, with the camera where it has been moved to."""
        scene = self._source
        if callable(scene):
            # Building it may load a mesh, so a drag of the camera must not.
            scene = self._built = self._built or scene(**self._bindings.arguments())
        if not isinstance(scene, Scene):
            raise TypeError(
                tr("the scene's function must return a Scene, not {scene!r:.60}", scene=scene)
            )
        if self._moved and self._home and scene.camera != self._home:  # as by a control
            self._moved = carried_over(self._moved, self._home, scene.camera)
        self._home = scene.camera
        # The last copy holds whatever has been built for the scene since.
        last = self._viewed[1] if self._viewed and self._viewed[0] is scene else scene
        self._viewed = scene, seen_from(last, self._moved or scene.camera)
        return self._viewed[1]

    def image(self, caption: str | None = None) -> Image:
        """The picture so far. Of several side by side, the first or the one with this caption."""
        with PAINTING:
            render = self.render
            while self._outdated or not render.sharp:
                self.paint()
            if render.needs_denoising(at_rest=True):
                render.denoise_now(may_abandon=False)
                self.canvas.refresh()
            name = next(iter(render.films)) if caption is None else caption
            return render.denoised[name] if render.shows_denoised else render.films[name].image()

    def changed(self, change: Any = None) -> None:
        self.render.abandon()
        with PAINTING:
            self._outdated, self._built = True, None
            self.canvas.refresh()
            with suppress(TypeError):  # painting sets them again, and shows the error
                self._bindings.set_knobs(force=change is not None)

    def handle(self, event: Event) -> None:
        if event["type"] == "pause":
            self.paused = not self.paused
        elif event["type"] == "denoise":
            self.render.denoise = not self.render.denoise
        elif event["type"] == "reset":
            self._moved, self._outdated = None, True
        elif event["type"] in ("drag", "zoom"):
            scene = self.scene
            scene = scene if self._moved else seen_from(scene, aimed(scene))
            turn, rise = -TURN * event.get("dx", 0), TURN * event.get("dy", 0)
            self._moved = orbit(scene, turn, rise, ZOOM ** event.get("steps", 0))
            self._outdated = True

    def _resting(self) -> bool:
        return self.render.finished or self.paused and self.render.sharp

    def paint(self) -> Frame:
        self._bindings.set_knobs()  # again, as another widget may share them
        render, fresh = self.render, self._outdated
        self._outdated = True  # until the step is safely over: an error spoils the films
        try:
            if fresh:
                render.restart(self.scene)
            if render.needs_denoising(self._resting()):
                render.denoise_now()
            elif not self._resting():
                render.step()
        except Abandoned:  # and so still outdated
            return self.canvas.frame
        except BaseException:
            self.canvas.frame = self._fallback or self.canvas.frame
            raise
        if self._resting() or render.sharp and render.samples > 1:
            self._fallback = None
        self._outdated = False
        is_final = self._resting() and not render.needs_denoising(at_rest=True)
        return Frame(
            render.pictures,
            self._status(),
            "\n\n".join([*render.notices(), *self._bindings.notices]),
            next_in=None if is_final else SETTLE if fresh else 0,
            paused=self.paused,
            denoise=render.denoise,
        )

    def _status(self) -> str:
        render = self.render
        parts = {
            tr_n("{count:,} sample", "{count:,} samples", render.samples): True,
            tr("at 1/{scale} size", scale=render.scale): render.scale > 1,
            tr("denoised"): render.shows_denoised,
            tr("converged"): render.converged,
            tr("paused"): self.paused and not render.finished,
        }
        return ", ".join(part for part, applies in parts.items() if applies)

    def snapshot(self, early: Callable[[Frame], Any] = lambda frame: None) -> Frame:
        frame = self.canvas.advance()  # which compiles, so the clock starts after it
        deadline, told = time.process_time() + STILL_SECONDS, None
        while frame.next_in is not None and (
            not self.render.sharp
            or self.render.needs_denoising(self._resting())
            or (self.render.samples < STILL_SAMPLES and time.process_time() < deadline)
        ):
            if self.render.sharp and not told:
                early(told := frame)
            frame = self.canvas.advance()
        if frame.next_in is not None:
            self.changed()  # a browser starts afresh, so that the noise is seen to fade
        return frame

    def close(self) -> None:
        if self.comm is not None:
            with PAINTING:
                self._follower.stop()
                super().close()
                self.render.restart(Scene())
                self._outdated = True
