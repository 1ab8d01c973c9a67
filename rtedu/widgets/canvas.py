"""A canvas whose browser side pulls one frame at a time.

The kernel paints only when asked, and the browser asks only when it is in sight and has shown the
last frame. So frames never queue up behind a slider, and nothing runs once the canvas is gone.

    browser -> kernel    pull: an id, and the mouse and button events since the last pull
    kernel -> browser    frame: the answer to one pull;  stale: there is something new to pull
"""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from rtedu.engine.errors import learners_line, summary
from rtedu.engine.language import tr
from rtedu.engine.sheets import encode
from rtedu.widgets.browser_text import canvas_text
from rtedu.widgets.frame import Frame

Event = dict[str, Any]

SETTLE = 0.15  # seconds without a move before a hasty picture is made sharp

# JupyterLab may deliver widgets' messages on a thread of their own, while a cell is running.
PAINTING = threading.RLock()


def failure(error: BaseException) -> str:
    """An exception in a few lines, ending with the learner's own."""
    if isinstance(error, KeyboardInterrupt):
        return tr("Interrupted. Move a control or the picture to go on.")
    message = summary(error)
    place = learners_line(error)
    return tr("{message}\nAt {place}", message=message, place=place) if place else message


class Canvas(anywidget.AnyWidget):
    """Shows what `paint()` returns, and passes `handle` the events named in `listens`.

    Events are dicts with a "type": "drag" (dx, dy, in picture heights), "zoom" (steps), "click"
    (x, y, in fractions of the picture), and the buttons "pause", "reset" and "save".
    """

    # As text: given a path, anywidget keeps every canvas alive in case the file should change.
    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    width = traitlets.Int().tag(sync=True)  # of each picture, on the page
    height = traitlets.Int().tag(sync=True)
    count = traitlets.Int(1).tag(sync=True)  # of pictures side by side
    alt = traitlets.Unicode().tag(sync=True)
    listens = traitlets.List(traitlets.Unicode()).tag(sync=True)
    exact = traitlets.Bool().tag(sync=True)  # never blend neighbouring pixels
    lettering = traitlets.Float().tag(sync=True)  # the size of the smallest text in the pictures
    text = traitlets.Dict().tag(sync=True)

    def __init__(
        self, paint: Callable[[], Frame], handle: Callable[[Event], Any], **traits: Any
    ) -> None:
        super().__init__(text=canvas_text(), **traits)
        self.frame = Frame()
        self._paint, self._handle = paint, handle
        self._stale = True
        self.on_msg(self._answer)

    def refresh(self) -> None:
        """Have the picture painted again, as soon as somebody can see it."""
        if not self._stale:
            self._stale = True
            self.send({"type": "stale"})

    def advance(self, *events: Event) -> Frame:
        """Handle `events` and paint the next frame, if there is one. Errors go into the frame."""
        with PAINTING:
            try:
                for event in events:
                    self._stale = True
                    self._handle(event)
                if self._stale or self.frame.next_in is not None:
                    self._stale = False
                    self.frame = self._paint()
            except BaseException as error:  # even a tracer's sys.exit() must not end the kernel
                self._stale = False
                kept = tr("Stopped. This is the last picture that worked.")
                status = kept if self.frame.pictures else tr("Stopped")
                self.frame = replace(
                    self.frame, status=status, notice=failure(error), failed=True, next_in=None
                )
            return self.frame

    def _answer(self, _: Any, pull: dict[str, Any], buffers: Any) -> None:
        reply: dict[str, Any] = {"type": "frame", "id": pull["id"], "next_in": 0.5}
        files: list[bytes] = []
        try:
            moving = self._stale or pull["events"]
            frame = self.advance(*pull["events"])
            if moving and frame.next_in is None and not self.exact:
                frame = replace(frame, next_in=SETTLE)  # a quick JPEG now, and the PNG at rest
            pictures = list(frame.pictures.values())
            files = [encode(picture, lossless=frame.next_in is None) for picture in pictures]
            if pictures and {"type": "save"} in pull["events"]:
                files.append(encode(np.hstack(pictures)))
            reply |= vars(frame) | {"pictures": list(frame.pictures)}
        finally:  # or an interrupt would leave the browser waiting
            self.send(reply, files)

    def close(self) -> None:
        self.on_msg(self._answer, remove=True)
        self.frame, self._paint, self._handle = Frame(), Frame, lambda event: None
        super().close()
