"""A canvas that paints only for a browser that is waiting for a frame.

A view that is in sight leaves a pull with the kernel, and the next one once it has shown the frame
that answers it. The kernel keeps the pull until there is something new. So a control's move is
answered in one round trip, frames never queue up, and nothing runs once the canvas is gone.
Only a move may follow a frame that has not been shown yet, if that frame merely added samples.

    browser -> kernel    pull: the view, an id (none takes its pull back), the mouse and button
                         events since the last pull, and whether it is `urgent` even with no news
                         gesture: whether one `begins` in the panel, and a drag is `held`
                         key: "undo" or "redo"
    kernel -> browser    frame: with the ids of the pulls that it answers
                         waiting: a line of status, for a step that is slow
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from rtedu.display.sheets import encode
from rtedu.engine.errors import learners_line, summary
from rtedu.engine.language import tr
from rtedu.widgets.alarm import Alarm
from rtedu.widgets.browser_text import canvas_text
from rtedu.widgets.frame import Frame

Event = dict[str, Any]

SETTLE = 0.15  # seconds without a move before a hasty picture is made sharp
INTERVAL = 0.1  # between the frames of a picture that is only gathering samples
BREATH = 0.002  # between its steps, in which others can take the lock
PATIENCE = 1.0  # after which a step that is still running says so
MOVES = "drag", "zoom", "reset"  # the events that make the picture in hand worthless

# Samples gather on a thread of their own, and JupyterLab may deliver messages on yet another.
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
    (x, y, in fractions of the picture), and the buttons "denoise", "pause", "reset" and "save".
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
        self.give_way: Callable[[], Any] = lambda: None  # cuts the running step short
        self._stale = True
        self._pulls: dict[float, float] = {}  # the id of each waiting view's pull
        self._may_overtake = False  # whether a move need not wait for the next pull
        self._alarm = Alarm(self._work)
        self._sent, self._sent_at = self.frame, 0.0
        self.on_msg(self._pulled)

    def refresh(self) -> None:
        """Have the picture painted again, as soon as somebody can see it."""
        self._stale = True
        if self._pulls or self._may_overtake:
            self._alarm.set(0)  # and not here, where the rest of a change may be still to come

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

    def _pulled(self, _: Any, pull: dict[str, Any], buffers: Any) -> None:
        if "view" not in pull:
            return
        if any(event["type"] in MOVES for event in pull.get("events", ())):
            self.give_way()
        with PAINTING:
            self._may_overtake = False
            if pull["id"] is None:
                self._pulls.pop(pull["view"], None)
                return
            self._alarm.move_here()
            self._pulls[pull["view"]] = pull["id"]
            if pull["urgent"] or self._stale:
                self._work(*pull["events"], asker=pull["view"])
            elif self._has_more():
                wait = self._sent_at + (self._sent.next_in or 0) - time.monotonic()
                self._alarm.set(max(wait, BREATH), aside=True)

    def _has_more(self) -> bool:
        return self.frame is not self._sent or self.frame.next_in is not None

    def _work(self, *events: Event, asker: float | None = None) -> None:
        """Take a step for the waiting views. Send its frame if one is due, or a view asks now."""
        with PAINTING:
            moving = self._stale or bool(events)
            urgent = moving or asker is not None
            awaited = self._pulls or (moving and self._may_overtake)
            if not (awaited and (urgent or self._has_more())):
                return
            self._alarm.cancel()
            before = self.frame
            with self._telling_if_slow():
                frame = self.advance(*events)
            if moving and frame.next_in is None and not self.exact:
                frame = replace(frame, next_in=SETTLE)  # a quick JPEG now, and the PNG at rest
            due = frame is not before and time.monotonic() > self._sent_at + INTERVAL
            if urgent or due or frame.next_in is None:
                self._may_overtake = not moving and frame.next_in is not None
                self._answer(frame, asker if {"type": "save"} in events else None)
            else:
                self._alarm.set(BREATH, aside=True)

    @contextmanager
    def _telling_if_slow(self) -> Iterator[None]:
        message = {"ids": [], "waiting": tr("Working on the next picture…")}
        timer = threading.Timer(PATIENCE, copy_context().run, [self.send, message])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()  # or its message might follow the frame

    def catch_up(self, paint: Callable[[], Frame]) -> None:
        """If no view is waiting for a frame, send them all this one unasked."""
        if not self._pulls:
            self._answer(paint(), None)

    def _answer(self, frame: Frame, save_for: float | None) -> None:
        reply: dict[str, Any] = {"ids": list(self._pulls.values())}
        files: list[bytes] = []
        self._pulls = {}
        try:
            pictures = list(frame.pictures.values())
            files = [encode(picture, lossless=frame.next_in is None) for picture in pictures]
            if pictures and save_for is not None:
                files.append(encode(np.hstack(pictures)))
                reply["save_for"] = save_for
            reply |= vars(frame) | {"pictures": list(frame.pictures)}
            self._sent = frame
        finally:  # or an interrupt would leave the browser waiting
            self.send(reply, files)
            self._sent_at = time.monotonic()

    def close(self) -> None:
        self.on_msg(self._pulled, remove=True)
        self._pulls, self._may_overtake, self._sent = {}, False, Frame()
        self.frame, self._paint, self._handle = Frame(), Frame, lambda event: None
        self.give_way = lambda: None
        super().close()
