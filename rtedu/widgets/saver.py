"""A file name with a Save button, which asks before it replaces a file, and the other drafts."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets

from rtedu.engine.language import tr, tr_n
from rtedu.widgets.canvas import PAINTING
from rtedu.widgets.drafts import Draft
from rtedu.widgets.shelf import contents

FAILURES = OSError, ValueError, TypeError, RuntimeError


def _cause(error: Exception) -> str:
    """Why a file could not be written, with no error number."""
    if isinstance(error, NotADirectoryError | FileExistsError):
        return tr("a file has the name of one of its folders")
    if isinstance(error, IsADirectoryError):
        return tr("this is a folder")
    if isinstance(error, PermissionError):
        return tr("the file or its folder is read-only, or is in use")
    return getattr(error, "strerror", None) or str(error)


class Saver:
    """Keeps `draft` and saves it, at first under `name`. Calls `swapped` if it becomes another."""

    def __init__(self, draft: Draft, name: str, swapped: Callable[[], Any]) -> None:
        self._draft, self._swapped = draft, swapped
        self._asked: tuple[Path, bytes | None] | None = None
        self._risk = ""  # why the draft would not outlive the kernel
        self.name = ipywidgets.Text(name, description=tr("File"))
        self.button = ipywidgets.Button(description=tr("Save scene"))
        # A button of its own, away from the first, so that no double click can answer for you.
        self.confirm = ipywidgets.Button(description=tr("Replace file"), button_style="danger")
        self.message = ipywidgets.Label(_dom_classes=["rtedu-message"])
        self.others = ipywidgets.Dropdown(description=tr("Drafts"))
        self.open = ipywidgets.Button(description=tr("Open"))
        self.discard = ipywidgets.Button(description=tr("Discard"))
        self._shelf = ipywidgets.HBox([self.others, self.open, self.discard])
        self.rows = [
            ipywidgets.HBox([self.name, self.button]),
            self.message,
            ipywidgets.HBox([self.confirm]),
            self._shelf,
        ]
        self.name.observe(lambda change: self.tell(), "value")
        self.button.on_click(partial(self._save, confirmed=False))
        self.confirm.on_click(partial(self._save, confirmed=True))
        self.open.on_click(self._use_other)
        self.discard.on_click(self._use_other)

    def keep(self, message: str = "") -> None:
        """Write the draft, and tell how things stand."""
        with PAINTING:
            try:
                self._draft.keep()
                self._risk = ""
            except FAILURES as error:
                self._risk = tr(
                    "These edits last only as long as the kernel: {error}", error=_cause(error)
                )
            with suppress(OSError):
                self._list_others()
            self.tell(message)

    def tell(self, message: str = "") -> None:
        """Withdraw any question, and show `message`, or else whether the named file is saved."""
        self._asked, self.confirm.layout.display = None, "none"
        self.message.value = f"{message or self._state()}\n{self._risk}".strip()

    def _state(self) -> str:
        draft = self._draft
        with suppress(*FAILURES):
            if draft.is_saved_in(self._path()):
                return tr("Saved as {name}", name=self.name.value.strip())
        return tr("Not saved yet") if draft.viewed != draft.base or draft.files else ""

    def _path(self) -> Path:
        return Path(self.name.value.strip()).expanduser().resolve()

    def _save(self, button: Any, confirmed: bool) -> None:
        name = self.name.value.strip()
        try:
            with PAINTING:
                if (path := self._path()).suffix.lower() != ".toml":
                    raise ValueError(tr("the name must end in .toml"))
                question = path, contents(path)
                if not self._draft.would_replace(path) or (confirmed and question == self._asked):
                    self._draft.save(path)
                    return self.keep(tr("Saved as {name}", name=name))
        except FAILURES as error:
            return self.tell(tr("Not saved: {error}", error=_cause(error)))
        self.tell(
            tr("Not saved: {name} holds other work. Choose another name, or replace it.", name=name)
        )
        self._asked, self.confirm.layout.display = question, None

    def _list_others(self) -> None:
        found = [(*self._draft.shelf.describe(key), key) for key in self._draft.others()]
        options: dict[str, str] = {}
        for when, count, key in sorted(found, reverse=True):
            label = tr_n("{count:,} shape", "{count:,} shapes", count)
            label += time.strftime(", %m-%d %H:%M", time.localtime(when))
            options[f"{label} ({len(options) + 1})" if label in options else label] = key
        if dict(self.others.options) != options:
            self.others.options = list(options.items())
            self.others.index = 0 if options else None
        self._shelf.layout.display = None if options else "none"

    def _use_other(self, button: Any) -> None:
        if (key := self.others.value) is None:
            return
        try:
            with PAINTING:
                if button is self.open:
                    self._draft.swap(key)
                    self._swapped()
                elif key in self._draft.others():
                    self._draft.shelf.drop(key)
        except FAILURES as error:
            return self.keep(tr("A draft cannot be opened: {error}", error=_cause(error)))
        self.keep()
        self.others.index = None  # so that a double click does not reach the next draft
