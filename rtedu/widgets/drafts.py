"""The studio's work in progress, which outlives its widget and its kernel, and can be undone."""

import zlib
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rtedu import Camera, Scene, load_scene
from rtedu.engine.language import tr
from rtedu.widgets.orbit import seen_from

MOST_STEPS = 200  # that can be undone

_drafts: dict[Path, list["Draft"]] = {}  # by the file that they are for, the latest last


def contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


@dataclass(eq=False)
class Draft:
    """A scene with its history. `camera` is where the viewer has taken the scene's own."""

    path: Path
    origin: Scene  # what the studio was opened with
    scene: Scene
    saved: Scene  # what it would be no loss to go back to
    camera: Camera | None = None
    known: dict[Path, bytes | None] = field(default_factory=dict)  # files, as loaded or written
    past: tuple[Scene, ...] = ()
    future: tuple[Scene, ...] = ()
    gesture: Hashable = None
    backed_up: Scene | None = None

    @property
    def viewed(self) -> Scene:
        return seen_from(self.scene, self.camera or self.scene.camera)

    @property
    def unsaved(self) -> bool:
        return self.viewed != self.saved

    @property
    def backup(self) -> Path:
        return self.path.with_name(f".{self.path.stem}.draft.toml")

    @property
    def mark(self) -> str:
        """The backup's last line, by which a new kernel knows the scene that it started from."""
        described = repr((self.origin, self.origin.shapes[:100]))
        return f"\n# Edited from {zlib.crc32(described.encode()):08x}\n"

    def change(self, scene: Scene, gesture: Hashable = None) -> None:
        """Changes in a row with one `gesture`, as from a slider's drag, are undone together."""
        if gesture is None or gesture != self.gesture:
            self.past = (*self.past, self.scene)[-MOST_STEPS:]
        self.scene, self.future, self.gesture = scene, (), gesture

    def undo(self) -> None:
        if self.past:
            self.future, self.scene = (*self.future, self.scene), self.past[-1]
            self.past, self.gesture = self.past[:-1], None

    def redo(self) -> None:
        if self.future:
            self.past, self.scene = (*self.past, self.scene), self.future[-1]
            self.future, self.gesture = self.future[:-1], None

    def back_up(self) -> None:
        """Keep unsaved work on disk too. Raises OSError or ValueError if that cannot be done."""
        if not self.unsaved:
            if self.backed_up is not None:
                self.backup.unlink(missing_ok=True)
            self.backed_up = None
        elif self.viewed != self.backed_up:
            self.backed_up = self.viewed
            self.backed_up.save(self.backup)
            with self.backup.open("a", encoding="utf-8") as file:
                file.write(self.mark)


def open_draft(scene: Scene | None, path: Path) -> tuple[Draft, str]:
    """The draft to go on with, and what to say about it."""
    path = path.resolve()
    drafts, there = _drafts.setdefault(path, []), contents(path)
    resumed = tr("These are your unsaved edits from before. Undo takes them back.")
    for old in reversed(drafts):
        if old.origin == scene or (scene is None and old.known.get(path) == there):
            drafts.remove(old)
            drafts.append(draft := replace(old, known=dict(old.known), gesture=None))
            return draft, resumed if draft.unsaved else ""

    origin = load_scene("three_spheres" if there is None else path) if scene is None else scene
    draft = Draft(path, origin, origin, origin, known={path: there} if scene is None else {})
    earlier = next((old.viewed for old in reversed(drafts) if old.unsaved), None)
    drafts.append(draft)
    if earlier is None and draft.backup.is_file():
        with suppress(OSError, ValueError):
            earlier = load_scene(draft.backup)
            newer = there is None or draft.backup.stat().st_mtime >= path.stat().st_mtime
            if newer and (scene is None or draft.backup.read_text("utf-8").endswith(draft.mark)):
                draft.change(earlier)
                draft.backed_up = earlier
                return draft, resumed
    if earlier is None or earlier == origin:
        return draft, ""
    draft.past = (earlier,)
    return draft, tr(
        "You have unsaved edits of another scene for this file. Undo brings them back."
    )
