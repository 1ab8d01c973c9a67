"""Write a scene as the TOML that `scene_reader` reads."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import fields
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import PIL.Image

from rtedu.engine.assembly import Assembly
from rtedu.engine.language import tr
from rtedu.engine.surfaces import LOOKS
from rtedu.engine.writing import ensure_writable, replacing, write_whole
from rtedu.files.model_reader import SUFFIXES
from rtedu.files.picture_writer import save_exr
from rtedu.files.reading import SceneError
from rtedu.files.texels import Levels, Texels, levels_from
from rtedu.files.triangles import Triangles, triangles_from
from rtedu.vector import Vec3

VERSION = 3
# What version 1 does not have, besides quads, meshes, fog and an environment.
NEW_KEYS = {"aperture", "focus", "texture", "roughness", "density"}
_OF_VERSION_1 = {"[camera]", "[[sphere]]"}
_OF_VERSION_2 = _OF_VERSION_1 | {"[environment]", "[[quad]]", "[[mesh]]"}
Stored = Triangles | Texels | Levels | Assembly  # what a scene file names a file for


class Kinds(NamedTuple):
    """The classes that a scene file can hold."""

    shapes: Mapping[str, type]  # by their headings
    materials: Mapping[str, type]  # by their types
    maps: type
    image_map: type
    camera: type
    environment: type


def save_scene(scene: Any, path: str | PathLike[str], kinds: Kinds) -> None:
    """Write `scene` so that it loads back equal, in the oldest version that can hold it.

    Meshes and pictures that have no file yet are written to a folder beside the scene.
    """
    if Path(path).suffix.lower() in SUFFIXES:
        raise ValueError(
            tr("{path}: a scene is saved as TOML, so end its name in .toml", path=path)
        )
    headings = {kind: f"[[{name}]]" for name, kind in reversed([*kinds.shapes.items()])}
    always = "position", "look_at", "fov", "up"
    tables = [("[camera]", _keys(scene.camera, kinds, always=always))]
    if scene.environment is not None:
        tables.append(("[environment]", _keys(scene.environment, kinds)))
    for shape in scene.shapes:
        kind = next((kind for kind in headings if _is_plain(shape, kind)), None)
        if kind is None:
            raise _only_in_python(shape)
        tables.append((headings[kind], keys := _keys(shape, kinds, kind)))
        if isinstance(file := keys.get("file"), Assembly) and file.changes:
            keys["materials"] = [
                {"name": name} | {key: _value(value, kinds) for key, value in changed.items()}
                for name, changed in file.changes
            ]
    version = max(2 if scene.fog else 1, *(_version(*table) for table in tables))

    ensure_writable(path)
    lines = [f"version = {version}"]
    names: dict[int, str] = {}

    def name_of(data: Stored) -> str:
        if id(data) not in names:
            names[id(data)] = _file_for(data, Path(path).expanduser())
        return names[id(data)]

    if scene.environment is None:
        lines.append(f"sky = {_toml(scene.sky, name_of)}")
    for heading, keys in tables:
        lines += ["", heading, *(f"{key} = {_toml(value, name_of)}" for key, value in keys.items())]
    write_whole(path, "\n".join(lines) + "\n")


def _version(heading: str, keys: dict[str, Any]) -> int:
    if heading not in _OF_VERSION_2 or any(isinstance(value, dict) for value in keys.values()):
        return 3
    return 1 if heading in _OF_VERSION_1 and NEW_KEYS.isdisjoint(keys) else 2


def _is_plain(shape: Any, kind: Any) -> bool:
    """Whether `shape` is a `kind`, or of a subclass that looks no different."""
    return isinstance(shape, kind) and all(
        getattr(type(shape), name) is getattr(kind, name) for name in LOOKS
    )


def _keys(
    part: Any, kinds: Kinds, kind: Any = None, always: tuple[str, ...] = ()
) -> dict[str, Any]:
    """The fields that are not at their defaults, with a shape's geometry before its surface."""
    keys = {}
    for field in sorted(fields(kind or part), key=lambda field: bool(field.kw_only)):
        value = getattr(part, field.name)
        if field.init and (field.name in always or value != field.default):
            keys[field.name] = _value(value, kinds)
    return keys


def _value(value: Any, kinds: Kinds) -> Any:
    """`value` if a file can hold it, with a material or maps as a table."""
    if type(value) in (kinds.maps, kinds.image_map):
        return _keys(value, kinds)
    for name, kind in kinds.materials.items():
        if type(value) is kind:
            return {"type": name} | _keys(value, kinds)
    if isinstance(value, Assembly) and value.path is None:
        raise _only_in_python(value.root)
    if isinstance(value, Triangles) and not (value.colors is None and value.tangents is None):
        raise _only_in_python(value)
    if not isinstance(value, int | float | str | tuple | Vec3 | Stored | None):
        raise _only_in_python(value)
    return value


def _only_in_python(thing: Any) -> ValueError:
    return ValueError(
        tr(
            "a scene file cannot hold a {kind}, which is Python code: keep the code that "
            "builds this scene",
            kind=type(thing).__name__,
        )
    )


def _file_for(data: Stored, scene_path: Path) -> str:
    """The name of a file that holds `data`, as seen from the scene file."""
    path = data.path
    if isinstance(data, Assembly):
        if path is None or not path.is_file():
            raise SceneError(tr("the model {path} is no longer there: put it back", path=path))
        path = path.parent.resolve() / path.name
    elif path is None or not _holds(path, data):
        folder = scene_path.with_name(f"{scene_path.stem}_files")
        folder.mkdir(exist_ok=True)
        path = _write(data, folder).resolve()
    else:
        path = path.resolve()
    home = scene_path.parent.resolve()
    return Path(os.path.relpath(path, home) if path.anchor == home.anchor else path).as_posix()


def _write(data: Triangles | Texels | Levels, folder: Path) -> Path:
    """Named after its contents, the file can never replace one that another scene needs."""
    if isinstance(data, Triangles):
        arrays = [data.corners, data.uvs, data.normals]
    elif isinstance(data, Levels):
        is_unused = data.levels.shape[2] in (2, 4) and not data.has_alpha
        arrays = [data.levels[..., :-1] if is_unused else data.levels]
    else:
        arrays = [data.pixels if data.alpha is None else np.dstack([data.pixels, data.alpha])]
    digest = hashlib.sha256(repr([array.shape for array in arrays]).encode())
    for array in arrays:
        digest.update(array.tobytes())
    name, pixels = digest.hexdigest()[:10], arrays[0]
    if isinstance(data, Triangles):
        data.save(path := folder / f"mesh-{name}.obj")
    elif pixels.dtype.kind == "f" and pixels.shape[2] == 3:
        save_exr(path := folder / f"picture-{name}.exr", pixels)
    elif pixels.dtype == np.uint8 and pixels.shape[2] > 2:
        with replacing(path := folder / f"picture-{name}.png") as file:
            PIL.Image.fromarray(pixels).save(file, "png")
    else:
        with replacing(path := folder / f"picture-{name}.npy") as file:
            np.save(file, pixels)
    return path


def _holds(path: Path, data: Triangles | Texels | Levels) -> bool:
    """The file may have been changed or removed since it was read."""
    readers: dict[type, Any] = {Triangles: triangles_from, Levels: levels_from}
    try:
        return data == readers.get(type(data), Texels)(path)
    except SceneError:
        return False


def _toml(value: Any, name_of: Callable[[Stored], str]) -> str:
    if isinstance(value, Stored):
        value = name_of(value)
    if isinstance(value, Enum):
        return f'"{value.name.lower()}"'
    if isinstance(value, Vec3 | tuple | list):
        return f"[{', '.join(_toml(item, name_of) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{key} = {_toml(item, name_of)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, str | bool | None):  # TOML has no null, so no texture is false
        return json.dumps(False if value is None else value, ensure_ascii=False)
    return repr(value).removesuffix(".0")
