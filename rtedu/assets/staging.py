"""A whole scene from a model's file: with its camera and its lamps, or else with ours."""

import math
from os import PathLike

from rtedu.assets.pictures import studio
from rtedu.camera import Camera
from rtedu.engine.console import tell
from rtedu.engine.language import tr
from rtedu.environment import Environment
from rtedu.files.reading import SceneError
from rtedu.model import Model
from rtedu.scene import SHAPES, Scene
from rtedu.vector import Vec3, dot, length, normalize

FOV = 30.0
SIDE = normalize(Vec3(0.5, 0.35, 1))  # a model's front faces +z
FAR = 200  # an orthographic camera becomes one that is this many heights of its picture away


def staged(source: str | PathLike[str]) -> Scene:
    model = Model(source)
    try:
        lights = [SHAPES[kind](**keys) for kind, keys in model.file.lights]
        camera = _camera(model, source)
    except (ValueError, TypeError) as error:
        raise SceneError(f"{source}: {error}") from None
    return Scene([model, *lights], camera, environment=None if lights else Environment(studio()))


def _camera(model: Model, source: str | PathLike[str]) -> Camera:
    (low, high), keys = model.tight_bounds(), model.file.camera
    center, radius = (low + high) / 2, length(high - low) / 2
    if keys is None:
        return Camera(center + radius / math.sin(math.radians(FOV / 2)) * SIDE, center, FOV)
    position, forward, up = (Vec3(*keys[key]) for key in ("position", "forward", "up"))
    # The mouse turns the view about `look_at`, so that is put among the model's parts.
    look_at = position + max(dot(center - position, forward), radius / 4) * forward
    if "fov" in keys:
        return Camera(position, look_at, keys["fov"], _upright(forward, normalize(up)))
    note = tr("its orthographic camera is replaced by a distant one with a narrow view")
    tell(f"{source}: {note}")
    fov = math.degrees(2 * math.atan(0.5 / FAR))
    return Camera(
        look_at - FAR * keys["height"] * forward, look_at, fov, _upright(forward, normalize(up))
    )


def _upright(forward: Vec3, up: Vec3) -> Vec3:
    """The scene's own up if it gives the same view, so that the mouse keeps the horizon level."""
    level = normalize(Vec3(0, 1, 0) - forward.y * forward)
    return Vec3(0, 1, 0) if abs(forward.y) < 0.999 and length(level - up) < 1e-5 else up
