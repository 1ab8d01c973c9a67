"""`studio`: build a scene with the mouse and ordinary controls."""

import colorsys
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets

from rtedu import Scene, Sphere, Vec3, length, load_scene, tracers
from rtedu.engine.language import tr
from rtedu.files.model_reader import SUFFIXES
from rtedu.punctual import Punctual
from rtedu.tracers import Tracer
from rtedu.widgets.canvas import Event
from rtedu.widgets.controls import discard, picker, value_of
from rtedu.widgets.drafts import Draft, open_draft
from rtedu.widgets.frame import Frame
from rtedu.widgets.live_view import Live
from rtedu.widgets.names import shape_name
from rtedu.widgets.orbit import aimed, seen_from
from rtedu.widgets.picking import free_spot, outline
from rtedu.widgets.saver import Saver
from rtedu.widgets.sphere_form import STEP, edited, is_snap, sphere_form

NOTHING = -1  # in place of a selected shape's index


def studio(
    scene: Scene | None = None,
    path: str | PathLike[str] = "my_scene.toml",
    *,
    tracer: Tracer = tracers.path,
) -> "Studio":
    """Edit `scene` and save it at `path`. With no scene, carry on from that file if it exists.

    Unsaved edits are kept, and are there again when the cell is run again.
    """
    if not isinstance(scene, Scene | None):
        raise TypeError(
            tr("expected a Scene, as from load_scene(), not {scene!r:.60}", scene=scene)
        )
    if Path(path).suffix.lower() in SUFFIXES:  # a model is opened, and never written over
        model, path = path, Path(path).with_suffix(".toml")
        if scene is None and not path.expanduser().exists():
            scene = load_scene(model)
    draft, message = open_draft(scene, Path(path).expanduser())
    made = Studio(draft, str(path), tracer)
    made.saver.rest(message)
    return made


class Studio(Live):
    """The widget that `studio` returns. Its `scene` is the scene as it stands."""

    def __init__(self, draft: Draft, name: str, tracer: Tracer) -> None:
        self.draft, scene = draft, draft.scene
        alt = tr("The scene being edited. Click a shape to select it.")
        super().__init__(lambda: draft.scene, tracer, {}, alt=alt)
        self._home, self._moved = scene.camera, draft.camera
        self.canvas.listens = [*self.canvas.listens, "click"]
        camera = aimed(scene)
        self._reach = length(camera.look_at - camera.position)  # the scene's scale

        self.choice = ipywidgets.Dropdown(description=tr("Shape") if scene.others else tr("Sphere"))
        self.add = ipywidgets.Button(description=tr("Add"))
        self.remove = ipywidgets.Button(description=tr("Remove"))
        self.undo = ipywidgets.Button(description=tr("Undo"))
        self.redo = ipywidgets.Button(description=tr("Redo"))
        self.fields: dict[str, Any] = {}
        self.saver = Saver(draft, name)
        self._above = [ipywidgets.HBox([self.choice, self.add, self.remove])]
        self._below = [ipywidgets.HBox([self.undo, self.redo]), *self.saver.rows]
        self.children[1].add_class("rtedu-compact")

        self.choice.observe(self._select, "value")
        self.add.on_click(self._add)
        self.remove.on_click(self._remove)
        self.undo.on_click(lambda button: self._travel(draft.undo))
        self.redo.on_click(lambda button: self._travel(draft.redo))
        self._list_shapes(len(scene.spheres) - 1)

    def _change(self, gesture: Hashable = None, **parts: Any) -> None:
        self.draft.change(replace(self.draft.scene, **parts), gesture)
        self._edited()

    def _travel(self, step: Callable[[], None]) -> None:
        step()
        self._edited()
        self._list_shapes(min(self.choice.value, len(self.draft.scene.shapes) - 1))

    def _edited(self) -> None:
        self.changed()
        self._note_camera()
        self._offer_undo()

    def _note_camera(self) -> None:
        camera = self.scene.camera
        self.draft.camera = None if camera == self.draft.scene.camera else camera
        self.saver.rest()

    def _offer_undo(self) -> None:
        self.undo.disabled, self.redo.disabled = not self.draft.past, not self.draft.future

    def _edit(self, index: int, field: str, change: Any) -> None:
        if index != NOTHING and not is_snap(change):
            shapes = list(self.draft.scene.shapes)
            try:
                shapes[index] = edited(shapes[index], field, value_of(change.owner))
            except ValueError as error:  # such as fog that glows
                self._select()
                self.saver.rest(tr("Not changed: {error}", error=error))
            else:
                self._change(change.owner.model_id, shapes=shapes)

    def _add(self, button: Any) -> None:
        count = sum(not isinstance(each, Punctual) for each in self.draft.scene.spheres)
        radius = max(round(self._reach / 16, 2), STEP)
        hue = 0.618 * count % 1  # steps of the golden ratio keep the hues apart
        color = Vec3(*(round(part, 2) for part in colorsys.hsv_to_rgb(hue, 0.9, 0.85)))
        scene = self.scene
        center = free_spot(seen_from(scene, aimed(scene)), radius)
        self._change(spheres=[*scene.spheres, Sphere(center, radius, color)])
        self._list_shapes(count)

    def _remove(self, button: Any) -> None:
        kept = [s for index, s in enumerate(self.draft.scene.shapes) if index != self.choice.value]
        self._change(shapes=kept)
        self._list_shapes(NOTHING)

    def _list_shapes(self, selected: int) -> None:
        """By the numbers that they have in `scene.shapes`, and so in the inspector."""
        numbered = [
            (str(index) if type(shape) is Sphere else f"{index} ({shape_name(shape)})", index)
            for index, shape in enumerate(self.draft.scene.shapes)
        ]
        self.choice.unobserve(self._select, "value")  # new options would select the first
        self.choice.options = [(tr("none"), NOTHING), *numbered]
        self.choice.value = selected
        self.choice.observe(self._select, "value")
        self._select()

    def _select(self, change: Any = None) -> None:
        """Make new controls, so that a late message from the old ones cannot edit this sphere."""
        index, old = self.choice.value, self.children[1].children
        shape = None if index == NOTHING else self.draft.scene.shapes[index]
        self.fields = sphere_form(shape, span=max(round(self._reach), 1))
        self.remove.disabled = shape is None
        for name, control in self.fields.items():
            control.observe(partial(self._edit, index, name), "value")
        self.sky = sky = picker(tr("Sky"), self.draft.scene.sky)
        sky.disabled = self.draft.scene.environment is not None
        sky.observe(lambda change: self._change(sky.model_id, sky=value_of(sky)), "value")
        self.children[1].children = [*self._above, *self.fields.values(), sky, *self._below]
        for control in old:
            discard(control, spare=[*self._above, *self._below])
        self._offer_undo()
        self.canvas.refresh()

    def handle(self, event: Event) -> None:
        if event["type"] != "click":
            super().handle(event)
            if event["type"] in ("drag", "zoom", "reset"):
                self._note_camera()
            return
        scene, width, height = self.scene, self.canvas.width, self.canvas.height
        ray = scene.camera.viewport(width, height).ray(event["x"] * width, event["y"] * height)
        hit = scene.intersect(ray)
        listed = hit is not None and hit.index in range(len(scene.shapes))
        self.choice.value = hit.index if hit and listed else NOTHING

    def paint(self) -> Frame:
        frame, scene, index = super().paint(), self.render.scene, self.choice.value
        if self.render.samples > 1 or frame.next_in is None:  # and so not in the midst of a drag
            self._back_up()
        if index not in range(len(scene.shapes)):
            return frame
        aspect = self.canvas.width / self.canvas.height
        return replace(frame, outline=outline(scene.shapes[index], scene.camera, aspect))

    def _back_up(self) -> None:
        with suppress(OSError, ValueError, TypeError):  # Save says why a scene cannot be written
            self.draft.back_up()

    def close(self) -> None:
        if self.comm is not None and not sys.is_finalizing():
            self._back_up()
        super().close()
