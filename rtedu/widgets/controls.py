"""Ordinary ipywidgets controls, and their values as a tracer wants them."""

from collections.abc import Sequence
from typing import Any

import ipywidgets
import numpy as np
from PIL import ImageColor

from rtedu import Vec3, gamma_correct
from rtedu.image import GAMMA


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    """A slider of whole numbers if `step` is an int, and of floats otherwise."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, description=label)


def picker(label: str, color: Vec3) -> Any:
    """A colour picker that opens on a linear colour."""
    return ipywidgets.ColorPicker(value=to_hex(color), description=label)


def to_hex(color: Vec3) -> str:
    """How a web page spells a linear colour."""
    return "#" + np.rint(255 * gamma_correct(color)).astype(np.uint8).tobytes().hex()


def value_of(control: Any) -> Any:
    """A control's value. A colour picker's is a screen colour, and comes back as linear light."""
    if isinstance(control, ipywidgets.ColorPicker):
        return (Vec3(*ImageColor.getrgb(control.value)[:3]) / 255) ** GAMMA
    return control.value


def discard(widget: Any, spare: Sequence[Any] = ()) -> None:
    """Close `widget` and the widgets that it is made of, but for those in `spare`."""
    if isinstance(widget, ipywidgets.Widget) and widget not in spare:
        widget.close()
        looks = (getattr(widget, name, None) for name in ("layout", "style"))
        for part in (*getattr(widget, "children", ()), *looks):
            discard(part, spare)
