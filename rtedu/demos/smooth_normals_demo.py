"""Lesson 15: blended normals hide the triangles everywhere but on the outline."""

import ipywidgets

from rtedu import LIGHT, Camera, Mesh, Ray, Rng, Scene, Vec3, assets, dot
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live


def _rings(detail: int, tilt: int) -> Scene:
    ring, gold = assets.torus(detail), Vec3(0.9, 0.55, 0.12)
    shapes = [
        Mesh(ring, 1, Vec3(tilt, 0, 0), Vec3(x, 0, 0), smooth=x > 0, color=gold)
        for x in (-1.5, 1.5)
    ]
    return Scene(shapes, Camera(Vec3(0, 0, 14), Vec3(0, 0, 0), 13), Vec3(0.03, 0.04, 0.06))


def _shaded(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    return hit.color * (0.04 + max(dot(hit.normal, LIGHT), 0.0))


def smooth_normals() -> Live:
    """The same ring twice: with flat normals on the left, and blended ones on the right."""
    options = [(f"{4 * detail**2:,}", detail) for detail in (4, 6, 8, 12, 24, 48)]
    controls = {
        "detail": ipywidgets.SelectionSlider(options=options, value=8, description=tr("Triangles")),
        "tilt": slider(tr("Turn about x (degrees)"), 55, 0, 180, 5),
    }
    alt = tr("A ring with visible facets, and a smooth one that has the same angular outline")
    return Live(_rings, _shaded, controls, 640, 320, samples=8, alt=alt)
