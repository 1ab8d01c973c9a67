"""A texture's pixels as an array, and the file that they came from."""

from typing import Any

import numpy as np

from rtedu.files.picture_reader import texels_from


class Texels:
    def __init__(self, source: Any) -> None:
        self.pixels, self.path = texels_from(source)
        self.height, self.width = self.pixels.shape[:2]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Texels) and (
            self.pixels is other.pixels or np.array_equal(self.pixels, other.pixels)
        )

    def __hash__(self) -> int:
        return hash(self.pixels.shape)

    def __repr__(self) -> str:
        return f"<ImageTexture {self.width}×{self.height}>"
