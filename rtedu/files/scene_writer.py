"""Write a scene as the TOML that `scene_reader` reads."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import fields
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any

from rtedu.engine.language import tr
from rtedu.engine.surfaces import LOOKS
from rtedu.engine.writing import ensure_writable, write_whole
from rtedu.files.picture_writer import save_exr
from rtedu.files.reading import SceneError
from rtedu.files.texels import Texels
from rtedu.files.triangles import Triangles, triangles_from
from rtedu.vector import Vec3

VERSION = 2
# What version 1 does not have, besides quads, meshes, fog and an environment.
NEW_KEYS = {"aperture", "focus", "texture", "roughness", "density"}


def save_scene(scene: Any, path: str | PathLike[str], kinds: Mapping[str, type]) -> None:
    """Write `scene` so that it loads back equal, in the oldest version that can hold it.

    `kinds` has the class of shape for each heading. Meshes and pictures that have no file yet
    are written to a folder beside the scene.
    """
    headings = {kind: f"[[{name}]]" for name, kind in kinds.items()}
    tables = [("[camera]", _keys(scene.camera, always=("position", "look_at", "fov", "up")))]
    if scene.environment is not None:
        tables.append(("[environment]", _keys(scene.environment)))
    for shape in scene.shapes:
        kind = next((kind for kind in headings if _is_plain(shape, kind)), None)
        if kind is None:
            raise _only_in_python(shape)
        tables.append((headings[kind], _keys(shape, kind)))
    is_new = (
        any(
            heading not in ("[camera]", "[[sphere]]") or not NEW_KEYS.isdisjoint(keys)
            for heading, keys in tables
        )
        or scene.fog is not None
    )

    ensure_writable(path)
    lines = [f"version = {VERSION if is_new else 1}"]
    if scene.environment is None:
        lines.append(f"sky = {_toml(scene.sky)}")
    names: dict[int, str] = {}
    for heading, keys in tables:
        lines += ["", heading]
        for key, value in keys.items():
            if isinstance(value, Triangles | Texels):
                if id(value) not in names:
                    names[id(value)] = _file_for(value, Path(path).expanduser())
                value = names[id(value)]
            lines.append(f"{key} = {_toml(value)}")
    write_whole(path, "\n".join(lines) + "\n")


def _is_plain(shape: Any, kind: Any) -> bool:
    """Whether `shape` is a `kind`, or of a subclass that looks no different."""
    return isinstance(shape, kind) and all(
        getattr(type(shape), name) is getattr(kind, name) for name in LOOKS
    )


def _keys(part: Any, kind: Any = None, always: tuple[str, ...] = ()) -> dict[str, Any]:
    """The fields that are not at their defaults, with a shape's geometry before its surface."""
    keys = {}
    for field in sorted(fields(kind or part), key=lambda field: bool(field.kw_only)):
        value = getattr(part, field.name)
        if field.init and (field.name in always or value != field.default):
            if not isinstance(value, int | float | Vec3 | Triangles | Texels):
                raise _only_in_python(value)
            keys[field.name] = value
    return keys


def _only_in_python(thing: Any) -> ValueError:
    return ValueError(
        tr(
            "a scene file cannot hold a {kind}, which is Python code: keep the code that "
            "builds this scene",
            kind=type(thing).__name__,
        )
    )


def _file_for(data: Triangles | Texels, scene_path: Path) -> str:
    """The name of a file that holds `data`, as seen from the scene file."""
    path = data.path
    if path is None or not _holds(path, data):
        # Named after its contents, it can never replace a file that another scene needs.
        arrays = [data.pixels] if isinstance(data, Texels) else _tables(data)
        digest = hashlib.sha256(repr([array.shape for array in arrays]).encode())
        for array in arrays:
            digest.update(array.tobytes())
        folder = scene_path.with_name(f"{scene_path.stem}_files")
        folder.mkdir(exist_ok=True)
        if isinstance(data, Texels):
            save_exr(path := folder / f"picture-{digest.hexdigest()[:10]}.exr", data.pixels)
        else:
            data.save(path := folder / f"mesh-{digest.hexdigest()[:10]}.obj")
    path, home = path.resolve(), scene_path.parent.resolve()
    return Path(os.path.relpath(path, home) if path.anchor == home.anchor else path).as_posix()


def _holds(path: Path, data: Triangles | Texels) -> bool:
    """The file may have been changed or removed since it was read."""
    try:
        return data == (triangles_from if isinstance(data, Triangles) else Texels)(path)
    except SceneError:
        return False


def _tables(triangles: Triangles) -> list[Any]:
    return [triangles.corners, triangles.uvs, triangles.normals]


def _toml(value: Any) -> str:
    if isinstance(value, Enum):
        return f'"{value.name.lower()}"'
    if isinstance(value, Vec3):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False)
    return repr(value).removesuffix(".0")
