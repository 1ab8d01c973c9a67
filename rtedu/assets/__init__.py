"""The course's meshes, textures and skies, which are made by code when they are first asked for."""

from rtedu.assets.meshes import ball, box, gem, knot, lathe, rock, surface, torus, vase
from rtedu.assets.pictures import marble, sky, studio, tiles, uv_grid, wood

__all__ = [
    "ball", "box", "gem", "knot", "lathe", "marble", "rock", "sky", "studio", "surface", "tiles",
    "torus", "uv_grid", "vase", "wood",
]  # fmt: skip
