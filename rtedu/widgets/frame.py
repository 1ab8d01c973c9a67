"""What a canvas shows at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Frame:
    """Pictures side by side, by caption, as bytes of shape (height, width, 3)."""

    pictures: Mapping[str, np.ndarray] = field(default_factory=dict)
    status: str = ""
    notice: str = ""
    failed: bool = False  # the notice is an error, and the pictures are out of date
    next_in: float | None = None  # seconds until a better frame is worth asking for, if one is
    paused: bool = False
    denoise: bool = False  # whether that button is down
    outline: Sequence[tuple[float, float]] = ()  # a line on top, in fractions of the picture
