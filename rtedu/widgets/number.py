"""A slider beside a box that holds the exact number, and takes any that is typed."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from rtedu.widgets.controls import discard


class Number:
    """`box` has the value. `limits` gives the slider's ends for a value."""

    def __init__(
        self, label: str, value: float, step: float, limits: Callable[[float], tuple[float, float]]
    ) -> None:
        self.box = ipywidgets.FloatText(value, step=step, _dom_classes=["rtedu-number"])
        self._label, self._limits = label, limits

    def row(self) -> ipywidgets.HBox:
        """The slider follows the box after its observers so far, which may refuse a number."""
        self._holder = ipywidgets.HBox([self._new_slider()], _dom_classes=["rtedu-slider"])
        self.box.observe(self._typed, "value")
        return ipywidgets.HBox([self._holder, self.box])

    def _new_slider(self) -> ipywidgets.FloatSlider:
        low, high = self._limits(value := self.box.value)
        self._slider = ipywidgets.FloatSlider(
            value, min=min(low, value), max=max(high, value), step=self.box.step,
            description=self._label, readout=False, disabled=self.box.disabled,
        )  # fmt: skip
        self._slider.observe(self._slid, "value")
        return self._slider

    def _differ(self) -> bool:
        """A slider jumps to its nearest step by itself when it appears."""
        return abs(self._slider.value - self.box.value) > 0.501 * self.box.step

    def _slid(self, change: Any) -> None:
        if change.owner is self._slider and self._differ():
            self.box.value = float(f"{round(change.new, 9):.12g}")

    def _typed(self, change: Any) -> None:
        """A slider that is set answers from the browser with a value of its own, so it is new."""
        if self._differ():
            old, self._holder.children = self._slider, [self._new_slider()]
            discard(old)
