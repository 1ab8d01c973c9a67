"""A canvas beside its controls, which leaves a still picture and tidies up after itself."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython

from rtedu.display.sheets import Sheet
from rtedu.widgets import still
from rtedu.widgets.canvas import Canvas, Event
from rtedu.widgets.controls import discard
from rtedu.widgets.frame import Frame

WIDE = 600  # pixels of picture that leave no room for controls beside it

# For each cell, the run of it that last made panels, and those panels.
_made: dict[str, tuple[str, list[ipywidgets.Widget]]] = {}


def replace_earlier(panel: ipywidgets.Widget) -> None:
    """Close the panels from this cell's previous run. ipywidgets would keep them for ever."""
    request = getattr(get_ipython(), "parent_header", None) or {}
    if cell := request.get("metadata", {}).get("cellId"):
        run, panels = _made.get(cell, ("", []))
        if run != request["header"]["msg_id"]:
            while panels:
                panels.pop().close()
        _made[cell] = request["header"]["msg_id"], [*panels, panel]


class Panel(ipywidgets.Box):
    """Shows `paint()` again whenever one of `controls` changes. `looks` are the canvas's traits."""

    sharpness = 1  # pixels of a picture to each pixel of the page
    _ipython_display_ = None  # ipywidgets 7 has one, which would show the widget with no still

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

    def snapshot(self) -> Frame:
        """The frame that stands for the panel where there is no browser to pull one."""
        return self.canvas.advance()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        canvas, frame = self.canvas, self.snapshot()
        sheet = Sheet(frame.pictures, canvas.width, canvas.count, canvas.exact, canvas.lettering)
        markup = sheet.html(canvas.alt) + still.text_block(frame.status, "status")
        markup += still.text_block(frame.notice, "notice")
        png = sheet.png(self.sharpness, f"{frame.status}\n{frame.notice}")
        text = "\n".join(filter(None, (canvas.alt, frame.status, frame.notice)))
        data, metadata = still.bundle(self, canvas, markup, png, text)
        return data, metadata | {"image/png": {"alt": canvas.alt, "width": sheet.page_width}}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.canvas.alt}>"

    def close(self) -> None:
        if self.comm is not None:  # ipywidgets also closes a widget when it is collected
            for control in self.controls:
                control.unobserve(self.changed, "value")
            super().close()
            for part in (*self.children, self.layout):
                discard(part, spare=self.borrowed)
