"""Keep a scene true to those of its shapes that can be changed: the ones of a learner's classes.

A scene remembers its hierarchy and its lamps. It forgets them when a shape's outline has changed,
which is looked at when an attribute of the shape is set, and again when a picture starts.
"""

from contextlib import suppress
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from rtedu.engine import returns, surfaces

_scenes: WeakValueDictionary[int, Any] = WeakValueDictionary()


def watch(scene: Any) -> None:
    """Bring `scene` up to date with its shapes, and keep it so."""
    if (known := vars(scene).get("_outlines")) == {}:
        return
    vars(scene).pop("_outlines", None)  # a learner's `bounds` may itself set an attribute
    own = [shape for shape in scene.shapes if not returns.is_built_in(shape)]
    for shape in own:
        surfaces.admit(shape)
    outlines = {id(shape): _outline(shape) for shape in own}
    if own and outlines != known:
        _forget(scene, *own)
    vars(scene)["_outlines"] = outlines
    if outlines:
        _scenes[id(scene)] = scene


def notice(shape: Any, name: str) -> None:
    """Call this when the attribute `name` of `shape` has been set."""
    for scene in list(_scenes.values()):
        outlines = vars(scene).get("_outlines", {})
        if id(shape) not in outlines:
            continue
        if name in shape._keys:
            surfaces.check_keys(shape)
        known, outline = outlines.pop(id(shape)), None
        with suppress(Exception):  # halfway through a change, its bounds may make no sense
            outline = _outline(shape)
        if outline is None or outline != known:
            _forget(scene, shape)
        outlines[id(shape)] = outline


def _outline(shape: Any) -> tuple[Any, ...]:
    """All of a shape that a scene works something out from."""
    area = shape.area() if max(shape.emission) > 0 and hasattr(shape, "area") else 0
    material = id(shape.material), shape.ior, shape.transparency, shape.roughness
    return (
        surfaces.box(shape).tolist(),
        shape.emission,
        returns.number(area, shape, "area"),
        material,
    )


def _forget(scene: Any, *shapes: Any) -> None:
    for name in list(vars(scene)):
        if isinstance(getattr(type(scene), name, None), cached_property):
            vars(scene).pop(name, None)
    for shape in shapes:
        vars(shape).pop("bsdf", None)
