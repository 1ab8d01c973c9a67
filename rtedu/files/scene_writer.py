"""Write a scene as the TOML that `scenefile` reads."""

from dataclasses import fields
from os import PathLike
from typing import Any

from rtedu.camera import Camera
from rtedu.files.writing import write_whole
from rtedu.geometry import Material, Sphere
from rtedu.vector import Vec3

VERSION = 1


def save_scene(scene: Any, path: str | PathLike[str]) -> None:
    """Write `scene` so that it loads back equal. A sphere's default values are left out."""
    lines = [f"version = {VERSION}", f"sky = {_toml(scene.sky)}", "", "[camera]"]
    lines += [f"{f.name} = {_toml(getattr(scene.camera, f.name))}" for f in fields(Camera)]
    for sphere in scene.spheres:
        lines += ["", "[[sphere]]"]
        for field in fields(Sphere):
            if (value := getattr(sphere, field.name)) != field.default:
                lines.append(f"{field.name} = {_toml(value)}")
    write_whole(path, "\n".join(lines) + "\n")


def _toml(value: Vec3 | Material | float) -> str:
    if isinstance(value, Material):
        return f'"{value.name.lower()}"'
    if isinstance(value, Vec3):
        return f"[{', '.join(map(_toml, value))}]"
    return repr(value).removesuffix(".0")
