"""Lesson 18: the same lens blurs a model, and not the town that it is a model of."""

import ipywidgets
import numpy as np

from rtedu import LIGHT, Camera, Hit, Mesh, Quad, Ray, Rng, Scene, Vec3, assets, dot
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live

WALLS = [Vec3(0.8, 0.72, 0.55), Vec3(0.75, 0.2, 0.1), Vec3(0.85, 0.55, 0.1), Vec3(0.15, 0.4, 0.7)]
BLOCK = 22.0  # metres from one house to the next


def _town(shrink: int, millimetres: float) -> Scene:
    """Every length but the lens's radius is divided by `shrink`."""
    metre, rng = 1 / shrink, np.random.default_rng(2)
    corner, across, back = Vec3(-900, 0, 300), Vec3(1800, 0, 0), Vec3(0, 0, -1800)
    shapes: list[Mesh | Quad] = [
        Quad(metre * corner, metre * across, metre * back, color=Vec3(0.2, 0.3, 0.15))
    ]
    for column, row in np.ndindex(9, 12):
        size = Vec3(*rng.uniform((9, 5, 9), (14, 18, 14)))
        place = Vec3(BLOCK * (column - 4.5), size.y / 2, BLOCK * (3 - row))
        color = WALLS[rng.integers(len(WALLS))]
        shapes.append(Mesh(assets.box(), metre * size, translate=metre * place, color=color))
    eye, middle = metre * Vec3(45, 75, 150), metre * Vec3(0, 8, 0)
    return Scene(shapes, Camera(eye, middle, 24, aperture=millimetres / 1000), Vec3(0.6, 0.7, 0.9))


def _paint(hit: Hit) -> Vec3:
    """The ground has its own colour. A house has a grey roof, and rows of dark windows."""
    if hit.index == 0:
        return hit.color
    if hit.normal.y > 0.5:
        return 0.15 * hit.color + 0.12
    u, v = hit.uv
    return Vec3(0.03, 0.05, 0.08) if int(9 * u) % 2 + int(9 * v) % 2 == 2 else hit.color


def _sunlit(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    shaded = scene.intersect(Ray(hit.position + 1e-5 * hit.normal, LIGHT)) is not None
    return _paint(hit) * (0.25 if shaded else 0.25 + max(dot(hit.normal, LIGHT), 0.0))


def toy_town() -> Live:
    """A town and its camera, at full size or as a model, through a lens of a fixed size."""
    scales = [(f"1 : {shrink}", shrink) for shrink in (1, 10, 100, 300, 1000)]
    controls = {
        "shrink": ipywidgets.SelectionSlider(options=scales, value=1, description=tr("Scale")),
        "millimetres": slider(tr("Lens radius (mm)"), 6.0, 0, 10, 0.5),
    }
    alt = tr("A town from above. The smaller it is made, the more its near and far houses blur")
    return Live(_town, _sunlit, controls, 560, 320, samples=128, alt=alt)
