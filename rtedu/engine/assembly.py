"""A model's tree of parts, laid out for search. Every copy of the model shares it."""

import copy
import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from rtedu.engine import validation
from rtedu.engine.arrays import read_only
from rtedu.engine.bvh.hierarchy import MAX_SHAPES
from rtedu.engine.bvh.merging import MergedTree, ModelTree, mergeable
from rtedu.engine.language import tr
from rtedu.vector import Vec3

THINNEST = (
    1e-6  # a part that is scaled flat keeps this share of its size, so that it has an inverse
)

_in_use: WeakValueDictionary[int, "Assembly"] = WeakValueDictionary()


def check_part(part: Any, shapes: tuple[type, ...]) -> None:
    validation.instance("name", part.name, str)
    if part.shape is not None and (type(part.shape) not in shapes or part.shape._is_fog):
        raise TypeError(
            tr(
                "a part's shape must be a Mesh, a Sphere or a Quad, and not fog: {shape!r:.60}",
                shape=part.shape,
            )
        )
    matrix = np.array(part.matrix, float)
    is_affine = matrix.shape == (4, 4) and abs(matrix[3] - (0, 0, 0, 1)).max() < 1e-6
    if not (is_affine and (abs(matrix) <= validation.LARGEST_NUMBER).all()):
        raise ValueError(
            tr(
                "the matrix of {name} must be 4 by 4 finite numbers, with 0, 0, 0, 1 as its last "
                "row",
                name=part.name,
            )
        )
    validation.set_fields(part, matrix=read_only(matrix), children=tuple(part.children))
    for child in part.children:
        validation.instance("children", child, type(part))


class Assembly:
    """`instance` is the class that places a part. A shape that has no maps is given `blank`."""

    path: Path | None = None
    notes: tuple[str, ...] = ()
    stamps: Mapping[Path, Any] = {}  # of the files that it was read from
    changes: tuple[tuple[str, dict[str, Any]], ...] = ()  # of materials, since it was read
    camera: Any = None  # the file's first, as the keys of a Camera
    lights: Sequence[tuple[str, dict[str, Any]]] = ()  # the file's, by their kinds and keys
    _merged: MergedTree | None = None  # which a copy with other materials takes over

    def __init__(self, root: Any, instance: type, blank: Any) -> None:
        self.original, self._instance, self._blank = root, instance, blank
        self._lay_out(root)

    @classmethod
    def of(cls, root: Any, instance: type, blank: Any) -> "Assembly":
        if (made := _in_use.get(id(root))) is None:
            _in_use[id(root)] = made = cls(root, instance, blank)
        return made

    def _lay_out(self, root: Any) -> None:
        self.root, instances = root, []
        mapped: dict[int, Any] = {}
        for count, (part, matrix) in enumerate(root.walk()):
            if count == MAX_SHAPES:
                raise ValueError(tr("the model is over the limit, {most:,} parts", most=MAX_SHAPES))
            if part.shape is not None and (matrix := _invertible(matrix)) is not None:
                if part.shape._maps is None:  # its hits must carry their own coordinates
                    if id(part.shape) not in mapped:
                        mapped[id(part.shape)] = shape = copy.copy(part.shape)
                        vars(shape)["_maps"] = replace(self._blank, color=shape.texture)
                    part = replace(part, shape=mapped[id(part.shape)])
                instances.append(self._instance(part, matrix))
        if not instances:
            raise ValueError(tr("the model has no surfaces"))
        self.instances = tuple(instances)
        boxes = np.array([[(*corner,) for corner in each.bounds()] for each in instances])
        if not (abs(boxes) <= validation.LARGEST_NUMBER).all():
            raise ValueError(
                tr(
                    "a vertex is not a finite number below {largest_number:g}",
                    largest_number=validation.LARGEST_NUMBER,
                )
            )
        self._boxes, self.bounds = boxes, (Vec3(*boxes[:, 0].min(0)), Vec3(*boxes[:, 1].max(0)))
        glows = np.array([max(each.shape.emission) > 0 for each in instances])
        self.glowing = tuple(each for each, glow in zip(instances, glows, strict=True) if glow)
        self.lamp_numbers = read_only(np.where(glows, np.cumsum(glows) - 1, -1))  # by instance

    @cached_property
    def bvh(self) -> ModelTree:
        """Parts that a program put together are not merged, since it may move them every frame."""
        numbers = mergeable(self.instances, self._boxes) if self.path else []
        if numbers and (self._merged is None or self._merged.numbers != numbers):
            self._merged = MergedTree(self.instances, numbers)
        return ModelTree(self.instances, self._boxes, self._merged if numbers else None)

    def changed(self, name: str, keys: Mapping[str, Any]) -> "Assembly":
        """A copy in which the parts or the material of this name have these surface keys."""
        parts = [part for part, _ in self.root.walk()]
        names = [*dict.fromkeys(n for p in parts for n in (p.name, p.material_name) if n)]
        if name not in names:
            close = difflib.get_close_matches(str(name), names, 8, 0)
            raise ValueError(
                tr(
                    "the model has no part or material {name!r}; the nearest are {names}",
                    name=name,
                    names=", ".join(map(repr, close)),
                )
            )
        checks = self.instances[0].shape._keys
        keys = {key: validation.choice("key", key, checks)(key, keys[key]) for key in keys}
        shapes: dict[int, Any] = {}

        def visit(part: Any, chosen: bool) -> Any:
            chosen = chosen or name in (part.name, part.material_name)
            part = replace(part, children=[visit(child, chosen) for child in part.children])
            if not chosen or part.shape is None:
                return part
            if id(part.shape) not in shapes:
                shapes[id(part.shape)] = _resurfaced(part.shape, keys)
            double_sided = part.double_sided and "material" not in keys
            return replace(part, shape=shapes[id(part.shape)], double_sided=double_sided)

        made = copy.copy(self)
        vars(made).pop("bvh", None)
        made.changes = (*self.changes, (name, keys))
        made._lay_out(visit(self.root, False))
        return made

    def tight_bounds(self, matrix: np.ndarray) -> tuple[Vec3, Vec3]:
        """The smallest box round the model, once `matrix` has moved it."""
        boxes = np.array([_box(e.shape, matrix @ e.transform.array()) for e in self.instances])
        return Vec3(*boxes[:, 0].min(axis=0)), Vec3(*boxes[:, 1].max(axis=0))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Assembly)
            and (self.original is other.original or self._is_from_same_files(other))
            and self.changes == other.changes
        )

    def _is_from_same_files(self, other: "Assembly") -> bool:
        files = ({p: s for p, s in each.stamps.items() if not p.is_dir()} for each in (self, other))
        return self.path is not None and next(files) == next(files)

    def __hash__(self) -> int:
        return len(self.instances)

    def __repr__(self) -> str:
        return repr(self.root if self.path is None else self.path.name)


def _resurfaced(shape: Any, keys: dict[str, Any]) -> Any:
    if "material" not in keys:
        return replace(shape, **keys)
    blank = {key: getattr(type(shape), key) for key in shape._keys}
    if hasattr(shape, "triangles"):
        blank["file"] = shape.triangles.uncolored()
    return replace(shape, **blank | keys)


def _invertible(matrix: np.ndarray) -> np.ndarray | None:
    """None if it leaves nothing to be seen, as when a file hides a part by a scale of 0."""
    left, sizes, right = np.linalg.svd(matrix[:3, :3])
    if sizes[1] <= 1e-12 * sizes[0] or sizes[0] < 1e-20:
        return None
    if sizes[2] < THINNEST * sizes[1]:
        matrix = matrix.copy()
        matrix[:3, :3] = left * np.maximum(sizes, THINNEST * sizes[1]) @ right
    return matrix


def _box(shape: Any, matrix: np.ndarray) -> np.ndarray:
    if hasattr(shape, "triangles"):
        matrix, points = matrix @ shape.transform.array(), shape.triangles.vertices
    elif hasattr(shape, "corner"):
        points = np.array(
            [shape.corner + a * shape.u + b * shape.v for a in (0, 1) for b in (0, 1)]
        )
    else:
        reach = shape.radius * np.linalg.norm(matrix[:3, :3], axis=1)
        return (matrix @ (*shape.center, 1))[:3] + np.array([-reach, reach])
    moved = matrix[:3, :3] @ points.T
    return np.array([moved.min(axis=1), moved.max(axis=1)]) + matrix[:3, 3]
