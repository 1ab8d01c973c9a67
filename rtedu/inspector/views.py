"""The scene and its rays from above and from the side, as flat shapes for anyone to draw."""

import itertools
from typing import Any

import numpy as np

from rtedu.geometry import Sphere
from rtedu.image import gamma_correct
from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.tree import is_sound
from rtedu.scene import Scene
from rtedu.vector import Vec3, length, normalize

# Each view's axes: rightwards, then down the page. A camera that looks along -z faces up the
# top view and to the right in the side view.
VIEWS = {
    "From above: x →, z ↓": np.array([[1, 0, 0], [0, 0, 1]]),
    "From the side: z ←, y ↑": np.array([[0, 0, -1], [0, -1, 0]]),
}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
RAY_COLORS = {
    "camera": "#D55E00",
    "reflected": "#2F8FD0",
    "refracted": "#009E73",
    "scattered": "#CC79A7",
    "shadow": "#C99000",
    "NaN": "#FF00FF",
}
MAX_DISCS = 1000


def css_color(color: Vec3, gamma: float = 2.2) -> str:
    """A linear colour as a screen shows it. NaN is magenta, as in a picture."""
    if not np.isfinite(np.asarray(color)).all():
        return RAY_COLORS["NaN"]
    return "#" + np.rint(255 * gamma_correct(color, gamma)).astype(np.uint8).tobytes().hex()


def _bounds(scene: Scene, rays: list[TracedRay]) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a box round the eye, the balls, and the hits that are not far from them."""
    eye = scene.camera.position
    # A sphere that fills much of the sky is a floor or a wall, and would dwarf the rest.
    balls = [s for s in scene.spheres if s.radius < 0.8 * length(s.center - eye)]
    points = [eye, *(ball.center + side * ball.radius for ball in balls for side in (-1, 1))]
    hits = [traced.hit.position for traced in rays if traced.hit and is_sound(traced.ray)]
    reach = 2 * max(length(point - eye) for point in points) or np.inf
    points += [hit for hit in hits if length(hit - eye) < reach]
    if len(points) == 1:
        points += [eye - 1, eye + 1]
    corners = np.array([tuple(point) for point in points])
    return corners.min(axis=0), corners.max(axis=0)


def _disc(sphere: Sphere, index: int, axes: np.ndarray) -> dict[str, Any]:
    glow = max(sphere.emission)
    return {
        "index": index,
        "center": (axes @ tuple(sphere.center)).tolist(),
        "radius": sphere.radius,
        "color": css_color(sphere.emission / glow * Vec3(1, 0.9, 0.3) if glow else sphere.color),
    }


def _ends(traced: TracedRay, far: float) -> np.ndarray | None:
    if not is_sound(ray := traced.ray):
        return None
    reach = min(far, length(traced.hit.position - ray.origin)) if traced.hit else far
    return np.array([tuple(ray.origin), tuple(ray.origin + reach * normalize(ray.direction))])


def flatten(scene: Scene, rays: list[TracedRay]) -> list[dict[str, Any]]:
    """Both views, to one scale. Each is a square of side `span`, with one line for each ray."""
    low, high = _bounds(scene, rays)
    span = 1.15 * float(max(high - low))
    struck = {traced.hit.index for traced in rays if traced.hit}
    by_size = sorted(enumerate(scene.spheres), key=lambda pair: -pair[1].radius)
    spheres = [(i, s) for rank, (i, s) in enumerate(by_size) if rank < MAX_DISCS or i in struck]
    eye = scene.camera.position
    ends = [_ends(traced, 3 * span + length(traced.ray.origin - eye)) for traced in rays]

    views = []
    for title, axes in VIEWS.items():
        middle = axes @ (low + high) / 2
        corners = middle + span / 2 * np.array(list(itertools.product((-1, 1), repeat=2)))
        discs = [_disc(sphere, index, axes) for index, sphere in spheres]
        views.append({
            "title": title,
            "middle": middle.tolist(),
            "span": span,
            "eye": (axes @ tuple(eye)).tolist(),
            # A floor seen from above would only tint the whole view.
            "discs": [d for d in discs if np.hypot(*(corners - d["center"]).T).max() > d["radius"]],
            "lines": [None if pair is None else (pair @ axes.T).tolist() for pair in ends],
        })  # fmt: skip
    return views
