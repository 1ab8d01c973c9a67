"""`studio`: build a scene with the mouse and ordinary controls."""

import colorsys
from collections.abc import Callable, Hashable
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
from rtedu.widgets.canvas import PAINTING, Event
from rtedu.widgets.controls import discard, picker, value_of
from rtedu.widgets.drafts import Draft, open_draft
from rtedu.widgets.frame import Frame
from rtedu.widgets.live_view import Live
from rtedu.widgets.names import shape_name
from rtedu.widgets.orbit import aimed, seen_from
from rtedu.widgets.picking import free_spot, outline
from rtedu.widgets.saver import Saver
from rtedu.widgets.shape_form import ShapeForm, decimals

NOTHING = -1  # in place of a selected shape's index


def studio(
    scene: Scene | None = None,
    path: str | PathLike[str] = "my_scene.toml",
    *,
    tracer: Tracer = tracers.path,
) -> "Studio":
    """Edit `scene` and save it at `path`. With no scene, carry on from that file if it exists.

    Running the cell again, even after a restart, shows what you left, whether it was saved or not.
    """
    if not isinstance(scene, Scene | None):
        raise TypeError(
            tr("expected a Scene, as from load_scene(), not {scene!r:.60}", scene=scene)
        )
    if Path(path).suffix.lower() in SUFFIXES:  # a model is opened, and never written over
        model, path = path, Path(path).with_suffix(".toml")
        if scene is None and not path.expanduser().exists():
            scene = load_scene(model)
    draft, message = open_draft(scene, Path(path).expanduser().resolve())
    made = Studio(draft, str(path), tracer)
    made.saver.keep(message)
    return made


class Studio(Live):
    """The widget that `studio` returns. Its `scene` is the scene as it stands."""

    def __init__(self, draft: Draft, name: str, tracer: Tracer) -> None:
        self.draft = draft
        alt = tr("The scene being edited. Click a shape to select it.")
        super().__init__(lambda: draft.scene, tracer, {}, alt=alt, denoise=False)
        self.canvas.listens = [*self.canvas.listens, "click", "gesture"]
        self._gestures, self._is_held = 0, False

        self.choice = ipywidgets.Dropdown()
        self.add = ipywidgets.Button(description=tr("Add"))
        self.remove = ipywidgets.Button(description=tr("Remove"))
        self.undo = ipywidgets.Button(description=tr("Undo"))
        self.redo = ipywidgets.Button(description=tr("Redo"))
        self.fields: dict[str, Any] = {}
        self.saver = Saver(draft, name, self._opened)
        self._above = [ipywidgets.HBox([self.choice, self.add, self.remove])]
        self._below = [ipywidgets.HBox([self.undo, self.redo]), *self.saver.rows]
        self.children[1].add_class("rtedu-compact")

        self.choice.observe(self._select, "value")
        self.add.on_click(self._add)
        self.remove.on_click(self._remove)
        self.undo.on_click(lambda button: self._travel(draft.undo))
        self.redo.on_click(lambda button: self._travel(draft.redo))
        self.canvas.on_msg(self._gesture)
        self._opened()

    def _opened(self) -> None:
        scene = self.draft.scene
        self._home, self._moved = scene.camera, self.draft.camera
        self.choice.description = tr("Shape") if scene.others else tr("Sphere")
        camera = aimed(scene)
        self._reach = length(camera.look_at - camera.position)  # the scene's scale
        self.changed()
        self._list_shapes(len(scene.spheres) - 1)

    def _gesture(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        """A press begins a new step of Undo, and a drag's draft is written once it is let go."""
        if "key" in message:
            self._travel(self.draft.undo if message["key"] == "undo" else self.draft.redo)
        if "held" in message:
            self._gestures += message["begins"]
            was_held, self._is_held = self._is_held, message["held"]
            if was_held and not self._is_held:
                self.saver.keep()

    def _change(self, gesture: Hashable = None, **parts: Any) -> None:
        with PAINTING:
            if (scene := replace(self.draft.scene, **parts)) != self.draft.scene:
                self.draft.change(scene, gesture and (gesture, self._gestures))
                self.changed()
                self._note_change(is_drag=gesture is not None)

    def _travel(self, step: Callable[[], None]) -> None:
        with PAINTING:
            step()
            self.changed()
            self._note_change(is_drag=False)
        self._list_shapes(min(self.choice.value, len(self.draft.scene.shapes) - 1))

    def _note_change(self, is_drag: bool) -> None:
        camera = self.scene.camera
        self.draft.camera = None if camera == self.draft.scene.camera else camera
        self.saver.tell() if is_drag and self._is_held else self.saver.keep()
        self._offer_undo()

    def _offer_undo(self) -> None:
        self.undo.disabled, self.redo.disabled = not self.draft.past, not self.draft.future

    def _edit(self, index: int, edited: Callable[[Any], Any], control: Any) -> bool:
        if index == NOTHING:
            return False
        shapes = list(self.draft.scene.shapes)
        try:
            shapes[index] = edited(shapes[index])
            self._change(control.model_id, shapes=shapes)
        except ValueError as error:  # such as fog that glows
            self.saver.tell(tr("Not changed: {error}", error=error))
            return False
        return True

    def _edit_sky(self, change: Any) -> None:
        """A picker has no colours above 1, so a brighter sky keeps its strength."""
        self._change(self.sky.model_id, sky=self._sky_strength * value_of(self.sky))

    def _add(self, button: Any) -> None:
        count = sum(not isinstance(each, Punctual) for each in self.draft.scene.spheres)
        radius = round(self._reach / 16, digits := decimals(self._reach))
        hue = 0.618 * count % 1  # steps of the golden ratio keep the hues apart
        color = Vec3(*(round(part, 2) for part in colorsys.hsv_to_rgb(hue, 0.9, 0.85)))
        scene = self.scene
        spot = free_spot(seen_from(scene, aimed(scene)), radius)
        center = Vec3(*(round(part, digits) for part in spot))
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
        form = ShapeForm(shape, self._reach, partial(self._edit, index))
        self.fields, self.remove.disabled = form.fields, shape is None
        self._sky_strength = max(1, *self.draft.scene.sky)
        self.sky = picker(tr("Sky"), self.draft.scene.sky / self._sky_strength)
        self.sky.disabled = self.draft.scene.environment is not None
        self.sky.observe(self._edit_sky, "value")
        self.children[1].children = [*self._above, *form.rows, self.sky, *self._below]
        for control in old:
            discard(control, spare=[*self._above, *self._below])
        self._offer_undo()
        self.canvas.refresh()

    def handle(self, event: Event) -> None:
        if event["type"] != "click":
            super().handle(event)
            if event["type"] in ("drag", "zoom", "reset"):
                self._note_change(is_drag=True)
            return
        scene, width, height = self.scene, self.canvas.width, self.canvas.height
        ray = scene.camera.viewport(width, height).ray(event["x"] * width, event["y"] * height)
        hit = scene.intersect(ray)
        listed = hit is not None and hit.index in range(len(scene.shapes))
        self.choice.value = hit.index if hit and listed else NOTHING

    def paint(self) -> Frame:
        frame, scene, index = super().paint(), self.render.scene, self.choice.value
        if index not in range(len(scene.shapes)):
            return frame
        aspect = self.canvas.width / self.canvas.height
        return replace(frame, outline=outline(scene.shapes[index], scene.camera, aspect))
