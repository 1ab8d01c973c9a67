"""What the readers of glTF's and MTL's materials both give."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Surface:
    """The defaults are the plain grey plastic that Blender shows where there is no material."""

    name: str = ""
    color: Any = (0.8, 0.8, 0.8)
    emission: Any = (0, 0, 0)
    material: dict[str, Any] = field(default_factory=dict)  # with `transmission`, a Transmissive's
    pictures: dict[str, dict[str, Any]] = field(default_factory=dict)  # the keys of each ImageMap
    settings: dict[str, Any] = field(default_factory=dict)  # the other keys of Maps
    double_sided: bool = True
    vertex_alpha: bool = False  # whether the alpha of its vertices' colours counts


def share(value: Any) -> Any:
    """A number or a colour, brought into [0, 1]. Exporters do write 1.0000001, and more."""
    return np.clip(np.array(value, float), 0, 1).tolist()


def scaled_ior(ior: float, factor: float) -> float:
    """The index of refraction that reflects `factor` times as much head on as `ior` does."""
    root = min(abs(ior - 1) / (ior + 1) * math.sqrt(max(factor, 0)), 0.99)
    return ior if factor == 1 else (1 + root) / (1 - root)
