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
        self._asked: Callable[[], Any] | None = None  # what `confirm` does
        self._home = Path.cwd()  # which a later %cd does not change
        self._risk = ""  # why the draft would not outlive the kernel
        self.name = ipywidgets.Text(name, description=tr("File"))
        self.button = ipywidgets.Button(description=tr("Save scene"))
        # A button of its own, away from the first, so that no double click can answer for you.
        self.confirm = ipywidgets.Button(button_style="danger")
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
        self.button.on_click(lambda button: self._save())
        self.confirm.on_click(lambda button: self._asked and self._asked())
        self.open.on_click(lambda button: self._use(self._open, self.others.value))
        self.discard.on_click(self._ask_to_discard)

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

    def _ask(self, question: str, answer: str, action: Callable[[], Any]) -> None:
        self.tell(question)
        self._asked, self.confirm.description, self.confirm.layout.display = action, answer, None

    def _state(self) -> str:
        draft = self._draft
        with suppress(*FAILURES):
            name = self.name.value.strip()
            if draft.is_saved_in(path := self._path()) and path != draft.path:
                own = draft.path.name
                return tr("Saved as {name}. This cell still opens {own}.", name=name, own=own)
            if draft.is_saved_in(path):
                return tr("Saved as {name}", name=name)
        return tr("Not saved yet") if draft.viewed != draft.base or draft.files else ""

    def _path(self) -> Path:
        return (self._home / Path(self.name.value.strip()).expanduser()).resolve()

    def _save(self, allowed: tuple[Path, bytes | None] | None = None) -> None:
        """`allowed` is a file that may be replaced, if it still holds those bytes."""
        name = self.name.value.strip()
        try:
            with PAINTING:
                if (path := self._path()).suffix.lower() != ".toml":
                    raise ValueError(tr("the name must end in .toml"))
                there = path, contents(path)
                if not self._draft.would_replace(path) or there == allowed:
                    self._draft.save(path)
                    return self.keep()
        except FAILURES as error:
            return self.tell(tr("Not saved: {error}", error=_cause(error)))
        question = tr(
            "Not saved: {name} holds other work. Choose another name, or replace it.", name=name
        )
        self._ask(question, tr("Replace file"), partial(self._save, there))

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

    def _open(self, key: str) -> None:
        self._draft.swap(key)
        self._swapped()

    def _ask_to_discard(self, button: Any) -> None:
        question = tr("Discard the draft “{draft}” for good?", draft=self.others.label)
        action = partial(self._use, self._draft.shelf.drop, self.others.value)
        self._ask(question, tr("Discard draft"), action)

    def _use(self, action: Callable[[str], Any], key: str) -> None:
        try:
            with PAINTING:
                if key in self._draft.others():  # as it is unless another studio has taken it
                    action(key)
        except FAILURES as error:
            return self.keep(tr("A draft cannot be opened: {error}", error=_cause(error)))
        self.keep()
