"""Tell which shapes need `Maps`. The others keep a quicker way to their colour."""

from typing import Any

import numpy as np

from rtedu.engine.returns import MATERIAL_MODULES


def choose_maps(shape: Any, colors: np.ndarray | None) -> None:
    """Give `shape` the maps that its keys come to, if a plain colour texture is not enough."""
    own, texture, kind = vars(shape), shape.texture, shape._maps_class
    maps = texture if isinstance(texture, kind) else None
    if maps is None and not isinstance(getattr(type(shape), "texture", None), property):
        glows = texture is not None and max(shape.emission) > 0
        if (
            glows
            or colors is not None
            or type(shape.material).__module__ in MATERIAL_MODULES[1:]
            or (is_image_texture(texture) and texture.alpha is not None)
            or is_image_map(texture)
            or brightest(texture) * max(shape.color) > 1
        ):
            maps = kind(color=texture, emission=texture if glows else None)
    if maps is not None or "_maps" in own:
        own["_maps"] = maps
        own["_has_holes"] = maps is not None and bool(
            maps.alpha is not None
            or maps.opacity < 1
            or (maps.cutoff or 0) > 1
            or (colors is not None and colors[..., 3].min() < 1)
        )


def is_image_texture(value: Any) -> bool:
    """A learner's texture may have attributes of the same names, so it is the class that counts."""
    return (type(value).__module__, type(value).__name__) == ("rtedu.textures", "ImageTexture")


def is_image_map(value: Any) -> bool:
    return type(value).__module__ == "rtedu.image_map"


def brightest(texture: Any) -> float:
    """The largest value in a picture. That of a texture made by code cannot be told, and is 1."""
    if is_image_map(texture):
        return texture.image.brightest
    return texture.brightest if is_image_texture(texture) else 1.0
