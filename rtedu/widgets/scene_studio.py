"""`studio`: build a scene with the mouse and ordinary controls."""

import colorsys
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets

from rtedu import tracers
from rtedu.files.scenefile import load_scene
from rtedu.geometry import Sphere
from rtedu.scene import Scene
from rtedu.tracers import Tracer
from rtedu.vector import Vec3, length
from rtedu.widgets.canvas import Event
from rtedu.widgets.controls import discard, picker, value_of
from rtedu.widgets.frame import Frame
from rtedu.widgets.live_view import Live
from rtedu.widgets.orbit import aimed
from rtedu.widgets.picking import free_spot, outline
from rtedu.widgets.saver import Saver
from rtedu.widgets.sphere_form import STEP, edited, is_snap, sphere_form

NOTHING = -1  # in place of a selected sphere's index


def studio(
    scene: Scene | None = None,
    path: str | PathLike[str] = "my_scene.toml",
    *,
    tracer: Tracer = tracers.path,
) -> "Studio":
    """Edit `scene` and save it at `path`. With no scene, carry on from that file if it exists."""
    path = Path(path).expanduser()
    loaded = scene is None and path.is_file()
    if scene is None:
        scene = load_scene(path if loaded else "three_spheres")
    if not isinstance(scene, Scene):
        raise TypeError(f"expected a Scene, as from load_scene(), not {scene!r:.60}")
    return Studio(scene, path, loaded, tracer)


class Studio(Live):
    """The widget that `studio` returns. Its `scene` is the scene as it stands."""

    def __init__(self, scene: Scene, path: Path, loaded: bool, tracer: Tracer) -> None:
        self._draft = scene
        alt = "The scene being edited. Click a sphere to select it."
        super().__init__(lambda: self._draft, tracer, {}, alt=alt)
        self.canvas.listens = [*self.canvas.listens, "click"]
        camera = aimed(scene)
        self._reach = length(camera.look_at - camera.position)  # the scene's scale

        self.choice = ipywidgets.Dropdown(description="Sphere")
        self.add = ipywidgets.Button(description="Add")
        self.remove = ipywidgets.Button(description="Remove")
        self.fields: dict[str, Any] = {}
        self.sky = picker("Sky", scene.sky)
        self.saver = saver = Saver(lambda: self.scene, path, loaded)
        self._above = [ipywidgets.HBox([self.choice, self.add, self.remove])]
        self._below = [self.sky, ipywidgets.HBox([saver.name, saver.button]), saver.message]
        self.children[1].add_class("rtedu-compact")

        self.choice.observe(self._select, "value")
        self.add.on_click(self._add)
        self.remove.on_click(self._remove)
        self.sky.observe(lambda change: self._change(sky=value_of(self.sky)), "value")
        self._list_spheres(len(scene.spheres) - 1)

    def _change(self, **parts: Any) -> None:
        self._draft = replace(self._draft, **parts)
        self.saver.rest("Not saved yet")
        self.changed()

    def _edit(self, index: int, field: str, change: Any) -> None:
        if index != NOTHING and not is_snap(change):
            spheres = list(self._draft.spheres)
            spheres[index] = edited(spheres[index], field, value_of(change.owner))
            self._change(spheres=spheres)

    def _add(self, button: Any) -> None:
        count, radius = len(self._draft.spheres), max(round(self._reach / 16, 2), STEP)
        hue = 0.618 * count % 1  # steps of the golden ratio keep the hues apart
        color = Vec3(*(round(part, 2) for part in colorsys.hsv_to_rgb(hue, 0.9, 0.85)))
        scene = self.scene
        center = free_spot(replace(scene, camera=aimed(scene)), radius)
        self._change(spheres=[*scene.spheres, Sphere(center, radius, color)])
        self._list_spheres(count)

    def _remove(self, button: Any) -> None:
        kept = [s for index, s in enumerate(self._draft.spheres) if index != self.choice.value]
        self._change(spheres=kept)
        self._list_spheres(NOTHING)

    def _list_spheres(self, selected: int) -> None:
        numbered = [(str(index + 1), index) for index in range(len(self._draft.spheres))]
        self.choice.unobserve(self._select, "value")  # new options would select the first
        self.choice.options = [("none", NOTHING), *numbered]
        self.choice.value = selected
        self.choice.observe(self._select, "value")
        self._select()

    def _select(self, change: Any = None) -> None:
        """Make new controls, so that a late message from the old ones cannot edit this sphere."""
        index, old = self.choice.value, self.fields
        sphere = Sphere(Vec3(0, 0, 0), 1) if index == NOTHING else self._draft.spheres[index]
        self.fields = sphere_form(sphere, span=max(round(self._reach), 1))
        for name, control in self.fields.items():
            control.disabled = self.remove.disabled = index == NOTHING
            control.observe(partial(self._edit, index, name), "value")
        self.children[1].children = [*self._above, *self.fields.values(), *self._below]
        for control in old.values():
            discard(control)
        self.canvas.refresh()

    def handle(self, event: Event) -> None:
        if event["type"] != "click":
            return super().handle(event)
        scene, width, height = self.scene, self.canvas.width, self.canvas.height
        ray = scene.camera.viewport(width, height).ray(event["x"] * width, event["y"] * height)
        hit = scene.intersect(ray)
        self.choice.value = NOTHING if hit is None else hit.index

    def paint(self) -> Frame:
        frame, scene, index = super().paint(), self.exposure.scene, self.choice.value
        if index not in range(len(scene.spheres)):
            return frame
        aspect = self.canvas.width / self.canvas.height
        return replace(frame, outline=outline(scene.spheres[index], scene.camera, aspect))
