"""Scenes as TOML files, whose keys are the field names of Scene and of its parts."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Collection
from dataclasses import MISSING, fields
from os import PathLike
from pathlib import Path
from typing import Any

from rtedu.assets.scenes import MADE_BY_CODE
from rtedu.camera import Camera
from rtedu.engine.bvh.hierarchy import MAX_SHAPES
from rtedu.engine.language import tr
from rtedu.environment import Environment
from rtedu.files.reading import SceneError
from rtedu.files.scene_writer import SHAPES, VERSION
from rtedu.scene import Scene

MAX_BYTES = 64_000_000
BUILT_IN = Path(__file__).parent / "scene_files"

FILE_KEYS = {"file", "texture", "image"}  # relative to the scene file


def scene_names() -> list[str]:
    """The names of the built-in scenes."""
    return sorted([*(path.stem for path in BUILT_IN.glob("*.toml")), *MADE_BY_CODE])


def load_scene(source: str | PathLike[str]) -> Scene:
    """Read a TOML file, or a built-in scene by its name."""
    path = Path(source).expanduser()
    if not path.is_file():
        if str(source) not in scene_names():
            names = ", ".join(scene_names())
            raise SceneError(
                tr(
                    "{source}: no such file, and the built-in scenes are {names}",
                    source=source,
                    names=names,
                )
            )
        if str(source) in MADE_BY_CODE:
            return MADE_BY_CODE[str(source)]()
        path = BUILT_IN / f"{source}.toml"
    try:
        return _scene(_read(path), path.parent)
    except (ValueError, OSError) as error:
        raise SceneError(f"{source}: {error}") from None


def _read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(
            tr("the file is over the limit, {max_bytes} MB", max_bytes=MAX_BYTES // 10**6)
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(tr("the file is not UTF-8 text; save it again as UTF-8")) from None
    # Parsing a file of that many would take far longer than counting.
    if len(re.findall(r"(?m)^[ \t]*\[\[ *\w+ *\]\]", text)) > MAX_SHAPES:
        raise ValueError(
            tr("the number of shapes is over the limit, {max_shapes:,}", max_shapes=MAX_SHAPES)
        )
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(_look_alike(text) or _toml_fault(text, str(error))) from None
    except RecursionError:
        raise ValueError(tr("not a scene: its brackets are nested too deeply")) from None


def _toml_fault(text: str, cause: str) -> str:
    """With the line that the parser's message points at."""
    if not (place := re.search(r"at line (\d+)", cause)):
        return tr("not valid TOML: {cause}", cause=cause)
    line = text.split("\n")[int(place[1]) - 1].strip()[:60]
    return tr("not valid TOML: {cause} in {line!r}", cause=cause, line=line)


def _look_alike(text: str) -> str:
    """About the first character outside strings and comments that is not ASCII, if there is one."""
    tokens = re.finditer(r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*|([^\0-\x7f])""", text)
    if not (found := next((token for token in tokens if token[1]), None)):
        return ""
    odd, number = found[1], text.count("\n", 0, found.start()) + 1
    if odd == "\N{IDEOGRAPHIC SPACE}":
        return tr(
            "line {number} has a full-width space. Retype it as a half-width one", number=number
        )
    if unicodedata.east_asian_width(odd) in "FW":
        return tr(
            "line {number} has the full-width character {odd}. Retype it in half-width ASCII",
            number=number,
            odd=odd,
        )
    name = unicodedata.name(odd, ascii(odd))
    return tr(
        "line {number} has the character {odd} ({name}). Retype it in ASCII",
        number=number,
        odd=odd,
        name=name,
    )


def _scene(data: dict[str, Any], folder: Path) -> Scene:
    if not data:
        raise ValueError(tr("the file is empty, or holds only comments"))
    version = data.get("version", VERSION)
    if version not in (1, VERSION):
        raise ValueError(
            tr(
                "version is {version!r}, but this rtedu reads versions 1 and {newest}",
                version=version,
                newest=VERSION,
            )
        )
    _refuse_unknown(data, ("version", "sky", "camera", "environment", *SHAPES))
    shapes = []
    for name, kind in SHAPES.items():
        tables = data.get(name, [])
        if not isinstance(tables, list):
            raise ValueError(tr("start each {name} with [[{name}]], in double brackets", name=name))
        shapes += [_part(kind, table, f"{name} {n}", folder) for n, table in enumerate(tables, 1)]
    camera = _part(Camera, data.get("camera", {}), "camera", folder)
    environment = None
    if "environment" in data:
        environment = _part(Environment, data["environment"], "environment", folder)
    return Scene(shapes, camera, data.get("sky", Scene.sky), environment=environment)


def _part(kind: Any, table: Any, place: str, folder: Path) -> Any:
    """Build a shape, the camera or the environment from its table."""
    try:
        if not isinstance(table, dict):
            raise ValueError(tr("expected lines of key = value, under [camera] or [[sphere]]"))
        if "sky" in table:
            raise ValueError(tr("sky belongs at the top of the file, above the first [ ] heading"))
        keys = [field for field in fields(kind) if field.init]
        _refuse_unknown(table, [field.name for field in keys])
        for field in keys:
            if field.default is MISSING and field.name not in table:
                raise ValueError(tr("{name} is missing", name=field.name))
        for key in FILE_KEYS & table.keys():
            if not isinstance(table[key], str):
                raise ValueError(tr("{key} must be a file's name, in quotes", key=key))
            # A scene that was written on Windows opens anywhere.
            table[key] = folder / Path(table[key].replace("\\", "/")).expanduser()
        return kind(**table)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{place}: {error}") from None


def _refuse_unknown(table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            advice = (
                tr("did you mean {close!r}?", close=close[0])
                if close
                else tr("use {known}", known=", ".join(known))
            )
            raise ValueError(tr("unknown key {key!r}; {advice}", key=key[:40], advice=advice))
