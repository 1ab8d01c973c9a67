"""A file name and a Save button, which asks before it replaces somebody's work."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets

from rtedu.scene import Scene

SAVE, REPLACE = "Save scene", "Replace file"


class Saver:
    """Saves `scene()` as TOML. `loaded` says that the scene came from the file at `path`."""

    def __init__(self, scene: Callable[[], Scene], path: Path, loaded: bool) -> None:
        self._scene = scene
        # What each file held when it was loaded or written here.
        self._known = {path.resolve(): path.read_bytes()} if loaded else {}
        self._asked: tuple[Path, bytes] | None = None
        self.name = ipywidgets.Text(str(path), description="File")
        self.button = ipywidgets.Button(description=SAVE)
        self.message = ipywidgets.Label(_dom_classes=["rtedu-message"])
        self.name.observe(lambda change: self.rest(), "value")
        self.button.on_click(self._click)

    def rest(self, message: str = "") -> None:
        """Withdraw any question, and show `message`."""
        self._asked, self.message.value = None, message
        self.button.description, self.button.button_style = SAVE, ""

    def _click(self, button: Any) -> None:
        try:
            self._save(self.name.value.strip())
        except (OSError, ValueError, RuntimeError) as error:
            self.rest(f"Not saved: {error}")

    def _save(self, name: str) -> None:
        path = Path(name).expanduser().resolve()
        if path.suffix.lower() != ".toml":
            raise ValueError("the name must end in .toml")
        there = path.read_bytes() if path.exists() else None
        if there and there != self._known.get(path) and (path, there) != self._asked:
            self.rest(f"Not saved: {name} holds other work. Choose another name, or replace it.")
            self._asked = path, there
            self.button.description, self.button.button_style = REPLACE, "danger"
            return
        self._scene().save(path)
        self._known[path] = path.read_bytes()
        self.rest(f"Saved as {name}")
