"""A canvas beside its controls, which leaves a still picture and tidies up after itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import ipywidgets
import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle

from rtedu.display.sheets import Sheet
from rtedu.engine.language import tr
from rtedu.widgets import still
from rtedu.widgets.canvas import Canvas, Event
from rtedu.widgets.controls import discard
from rtedu.widgets.frame import Frame

WIDE = 600  # pixels of picture that leave no room for controls beside it
BLANK = 160  # the grey of a picture that is still to come

# For each cell, the run of it that last made panels, and those panels.
_made: dict[str, tuple[str, list[ipywidgets.Widget]]] = {}


def _running_cell() -> tuple[str, str] | None:
    """The ids of a cell and of this run of it, if a notebook's editor has asked for the run."""
    request = getattr(get_ipython(), "parent_header", None) or {}
    cell = request.get("metadata", {}).get("cellId")
    return (cell, request["header"]["msg_id"]) if cell else None


def replace_earlier(panel: ipywidgets.Widget) -> None:
    """Close the panels from this cell's previous run. ipywidgets would keep them for ever."""
    if running := _running_cell():
        run, panels = _made.get(running[0], ("", []))
        if run != running[1]:
            while panels:
                panels.pop().close()
        _made[running[0]] = running[1], [*panels, panel]


class Panel(ipywidgets.Box):
    """Shows `paint()` again whenever one of `controls` changes. `looks` are the canvas's traits."""

    sharpness = 1  # pixels of a picture to each pixel of the page

    def __init__(
        self,
        paint: Callable[[], Frame],
        controls: Iterable[Any] = (),
        handle: Callable[[Event], Any] = lambda event: None,
        **looks: Any,
    ) -> None:
        self.canvas = Canvas(paint, handle, **looks)
        self.controls = list(controls)
        self.borrowed: Sequence[Any] = ()  # controls that are the caller's, and outlive the panel
        side = ipywidgets.Box(self.controls, _dom_classes=["rtedu-controls"])
        super().__init__([self.canvas, side], _dom_classes=["rtedu-panel"])
        if self.canvas.count * self.canvas.width > WIDE:
            self.add_class("rtedu-wide")
        for control in self.controls:
            control.observe(self.changed, "value")
        replace_earlier(self)

    def changed(self, change: Any = None) -> None:
        self.canvas.refresh()

    def snapshot(self, early: Callable[[Frame], Any] = lambda frame: None) -> Frame:
        """The frame that stands for the panel where there is no browser to pull one.

        If that takes a while, `early` is given one to be going on with.
        """
        return self.canvas.advance()

    @property
    def _ipython_display_(self) -> Callable[[], None] | None:
        """Only a cell's result is shown in stages: an Output widget cannot update what it holds."""
        hook = getattr(get_ipython(), "displayhook", None)
        return self._show_in_stages if getattr(hook, "msg", None) and _running_cell() else None

    def _show_in_stages(self) -> None:
        """The picture's place at once, then a first picture, and then the widget with its still."""
        output = DisplayHandle()
        output.display({"text/html": self._markup(Frame(status=tr("Starting…")))}, raw=True)
        frame = self.snapshot(lambda now: output.update({"text/html": self._markup(now)}, raw=True))
        data, metadata = self._bundle(frame)
        output.update(data, metadata=metadata, raw=True)

    def _sheet(self, pictures: Mapping[str, np.ndarray]) -> Sheet:
        canvas = self.canvas
        return Sheet(pictures, canvas.width, canvas.count, canvas.exact, canvas.lettering)

    def _markup(self, frame: Frame) -> str:
        """Blanks keep the places of pictures that have not been made."""
        blank = np.full((self.canvas.height, self.canvas.width, 3), BLANK, np.uint8)
        sheet = self._sheet(frame.pictures or {" " * n: blank for n in range(self.canvas.count)})
        lines = {"status": frame.status, "notice": frame.notice}
        if frame.failed:
            lines = {"status": "", "notice": "", "error": "\n".join(lines.values())}
        text = "".join(still.text_block(line, role) for role, line in lines.items())
        return sheet.html(self.canvas.alt) + text

    def _bundle(self, frame: Frame) -> tuple[dict[str, Any], dict[str, Any]]:
        canvas, sheet = self.canvas, self._sheet(frame.pictures)
        png = sheet.png(self.sharpness, f"{frame.status}\n{frame.notice}")
        text = "\n".join(filter(None, (canvas.alt, frame.status, frame.notice)))
        data, metadata = still.bundle(self, canvas, self._markup(frame), png, text)
        return data, metadata | {"image/png": {"alt": canvas.alt, "width": sheet.page_width}}

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._bundle(self.snapshot())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.canvas.alt}>"

    def close(self) -> None:
        if self.comm is not None:  # ipywidgets also closes a widget when it is collected
            for control in self.controls:
                control.unobserve(self.changed, "value")
            super().close()
            for part in (*self.children, self.layout):
                discard(part, spare=self.borrowed)
