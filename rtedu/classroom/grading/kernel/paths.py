"""A path that only the student's computer has leads to the file that they handed in."""

import os
import unicodedata
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import rtedu
from rtedu.assets import loading
from rtedu.classroom.grading.confinement.refusals import is_closed
from rtedu.classroom.grading.kernel.deferred import write_if_saved
from rtedu.files import mesh_reader, picture_reader, reading


def redirect_paths(missing: Callable[[str], None]) -> None:
    """For scenes, meshes and pictures. `missing` is told of each that was not handed in."""
    beside = {path.name.casefold(): path for path in Path.cwd().iterdir() if path.is_file()}
    real_load, real_reading = loading.load_scene, reading.reading

    def handed_in(source: Any) -> Any:
        write_if_saved(source)
        if os.path.isfile(source) and not is_closed(source):
            return source
        name = unicodedata.normalize("NFC", PureWindowsPath(source).name)
        if name.casefold() not in beside:
            missing(name)
        return beside.get(name.casefold(), source)

    def load_scene(source: Any) -> rtedu.Scene:
        return real_load(handed_in(source) if str(source).lower().endswith(".toml") else source)

    vars(rtedu).update(load_scene=load_scene)
    for module in reading, mesh_reader, picture_reader:
        vars(module).update(reading=lambda name: real_reading(handed_in(name)))
