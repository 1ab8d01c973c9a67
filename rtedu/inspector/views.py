"""The scene and its rays from above and from the side, as flat shapes for anyone to draw."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from rtedu.engine.language import later, translated
from rtedu.geometry import Quad, Sphere
from rtedu.image import gamma_correct
from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.surfaces import is_sound
from rtedu.mesh import Mesh
from rtedu.model import Model
from rtedu.punctual import Sun
from rtedu.scene import Scene
from rtedu.shape import Shape
from rtedu.transform import Transform
from rtedu.vector import Vec3, length, normalize

# Each view's axes: rightwards, then down the page. A camera that looks along -z faces up the
# top view and to the right in the side view.
VIEWS = {
    later("From above: x →, z ↓"): np.array([[1, 0, 0], [0, 0, 1]]),
    later("From the side: z ←, y ↑"): np.array([[0, 0, -1], [0, -1, 0]]),
}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
RAY_COLORS = {
    later("camera"): "#D55E00",
    later("reflected"): "#2F8FD0",
    later("refracted"): "#009E73",
    later("scattered"): "#CC79A7",
    later("shadow"): "#C99000",
    "NaN": "#FF00FF",
}
MAX_SHAPES = 1000
MAX_VERTICES = 20_000  # of a mesh, that its outline is taken from
BOUNDLESS = 1e8
_TURNS = np.linspace(0, 2 * np.pi, 48, endpoint=False) + 0.01
COMPASS = np.array([np.cos(_TURNS), np.sin(_TURNS)])


def css_color(color: Vec3, gamma: float = 2.2) -> str:
    """A linear colour as a screen shows it. NaN is magenta, as in a picture."""
    if not np.isfinite(np.asarray(color)).all():
        return RAY_COLORS["NaN"]
    return "#" + np.rint(255 * gamma_correct(color, gamma)).astype(np.uint8).tobytes().hex()


class _Piece(NamedTuple):
    """A part of a model, where it is in the scene."""

    shape: Shape
    transform: Transform

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.transform.box(*self.shape.bounds())


def _drawn(scene: Scene) -> list[tuple[int, Any]]:
    """Each shape with its index, and a model part by part if there is room. A sun is too far."""
    drawn: list[tuple[int, Any]] = []
    for index, shape in enumerate(scene.shapes):
        if isinstance(shape, Model) and len(drawn) + len(shape.file.instances) <= MAX_SHAPES:
            above = shape.transform.array()
            for each in shape.file.instances:
                drawn.append((index, _Piece(each.shape, Transform(above @ each.transform.array()))))
        elif not isinstance(shape, Sun):
            drawn.append((index, shape))
    return drawn


def _size(shape: Shape) -> float:
    """The radius of a sphere, and half the longest side of any other shape's box."""
    low, high = shape.bounds()
    return shape.radius if isinstance(shape, Sphere) else max(high - low) / 2


def _bounds(scene: Scene, rays: list[TracedRay]) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a box round the eye, the objects, and the hits that are not far from them."""
    eye = scene.camera.position
    # A shape that fills much of the sky is a floor or a wall, and would dwarf the rest.
    boxes = ((_size(shape), *shape.bounds()) for _, shape in _drawn(scene))
    objects = [
        (low, high) for size, low, high in boxes if size < 0.8 * length((low + high) / 2 - eye)
    ]
    points: list[Any] = [eye, *(corner for box in objects for corner in box)]
    hits = [traced.hit.position for traced in rays if traced.hit and is_sound(traced.ray)]
    reach = 2 * max(length(point - eye) for point in points) or np.inf
    points += [hit for hit in hits if length(hit - eye) < reach]
    if len(points) == 1:
        points += [eye - 1, eye + 1]
    corners = np.array([tuple(point) for point in points])
    return corners.min(axis=0), corners.max(axis=0)


def _color(shape: Any) -> str:
    shape = shape.shape if isinstance(shape, _Piece) else shape
    glow = max(shape.emission)
    return css_color(shape.emission / glow * Vec3(1, 0.9, 0.3) if glow else shape.color)


def _disc(sphere: Sphere, index: int, axes: np.ndarray) -> dict[str, Any]:
    center = (axes @ tuple(sphere.center)).tolist()
    return {"index": index, "center": center, "radius": sphere.radius, "color": _color(sphere)}


def _corners(shape: Any) -> np.ndarray:
    if isinstance(shape, _Piece):
        matrix = shape.transform.array()
        return _corners(shape.shape) @ matrix[:3, :3].T + matrix[:3, 3]
    if isinstance(shape, Quad):
        steps = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        return np.array(shape.corner) + steps @ np.array([shape.u, shape.v])
    if isinstance(shape, Mesh):
        vertices = shape.triangles.vertices
        some = vertices[:: len(vertices) // MAX_VERTICES + 1]
        return some @ shape.transform.forward.array().T + np.array(shape.translate)
    return np.array(list(itertools.product(*zip(*shape.bounds(), strict=True))))


def _polygon(shape: Shape, index: int, axes: np.ndarray) -> dict[str, Any]:
    """A convex outline: the corner that reaches farthest in each direction."""
    points = _corners(shape) @ axes.T
    if len(points) > 4:
        points = points[list(dict.fromkeys((points @ COMPASS).argmax(axis=0)))]
    center = ((points.min(axis=0) + points.max(axis=0)) / 2).tolist()
    return {"index": index, "center": center, "points": points.tolist(), "color": _color(shape)}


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
    by_size = sorted(_drawn(scene), key=lambda pair: -_size(pair[1]))
    shapes = [(i, s) for rank, (i, s) in enumerate(by_size) if rank < MAX_SHAPES or i in struck]
    spheres = [(i, s) for i, s in shapes if isinstance(s, Sphere)]
    others = [(i, s) for i, s in shapes if not isinstance(s, Sphere) and _size(s) < BOUNDLESS]
    eye = scene.camera.position
    ends = [_ends(traced, 3 * span + length(traced.ray.origin - eye)) for traced in rays]

    views = []
    for title, axes in VIEWS.items():
        middle = axes @ (low + high) / 2
        corners = middle + span / 2 * np.array(list(itertools.product((-1, 1), repeat=2)))
        discs = [_disc(sphere, index, axes) for index, sphere in spheres]
        views.append({
            "title": translated(title),
            "middle": middle.tolist(),
            "span": span,
            "eye": (axes @ tuple(eye)).tolist(),
            # A floor seen from above would only tint the whole view.
            "discs": [d for d in discs if np.hypot(*(corners - d["center"]).T).max() > d["radius"]],
            "polygons": [_polygon(shape, index, axes) for index, shape in others],
            "lines": [None if pair is None else (pair @ axes.T).tolist() for pair in ends],
        })  # fmt: skip
    return views
