"""While a notebook is graded, whatever only shows, waits or installs is switched off."""

import builtins
import os
import pkgutil
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

import numpy as np
from IPython import get_ipython

import rtedu
from rtedu import checks, renderer
from rtedu.assets.loading import load_scene
from rtedu.engine.language import tr

FUNCTIONS = (
    "check", "evaluate", "inspect_pixel", "inspect_rays", "listing", "live", "save_animation",
    "show",
)  # fmt: skip
MODULES = "demos", "figures", "inspector", "widgets"


class Off(ModuleType):
    """Can be imported from, called and looked into, and does nothing."""

    def __call__(self, *args: Any, **kwargs: Any) -> "Off":
        return self

    def __getattr__(self, name: str) -> "Off":
        if name.startswith("__"):
            raise AttributeError(name)
        return OFF

    def __iter__(self) -> Iterator["Off"]:
        return iter(())

    def __format__(self, spec: str) -> str:
        return ""


OFF = Off("switched_off")


class Magics(Off):
    """Stands for IPython. Only the two magics that can define an answer do anything."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__("magics")
        self.namespace = namespace

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run" and (files := [w for w in shlex.split(line) if w.endswith(".py")]):
            exec(compile(Path(files[0]).read_bytes(), files[0], "exec"), self.namespace)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name == "writefile":
            *options, path = shlex.split(line)
            with open(Path(path).name, "a" if options else "w", encoding="utf-8") as file:
                file.write(cell)


def switch_off(render_matters: Callable[[], bool]) -> None:
    """For the rest of this process. A render is plain grey, unless `render_matters()`."""
    real_render, home = renderer.render, Path.cwd()
    real_save, greys = rtedu.Image.save, list[rtedu.Image]()

    def render(*args: Any, **options: Any) -> rtedu.Image:
        if render_matters():
            return real_render(*args, **options)
        width, height = renderer.picture_size(options.get("width"), options.get("height"))
        greys[:] = [rtedu.Image(np.broadcast_to(0.5, (height, width, 3)))]
        return greys[0]

    def save(image: rtedu.Image, *args: Any, **options: Any) -> None:
        """A grey render, however it was toned, must not pass for the student's picture."""
        if not greys or (image.pixels != image.pixels[:1, :1]).any():
            real_save(image, *args, **options)

    def studio(scene: Any = None, path: Any = "my_scene.toml", **options: Any) -> Off:
        """An answer may return the studio's `scene`, which is then the one that was saved."""
        editor, saved = Off("studio"), home / PureWindowsPath(path).name
        vars(editor)["scene"] = load_scene(saved) if saved.is_file() else scene
        return editor

    def no_input(prompt: str = "") -> str:
        raise EOFError(tr("nobody can type an input() during grading"))

    rtedu.Image.save = save  # type: ignore[assignment]
    vars(renderer).update(render=render)
    vars(rtedu).update(dict.fromkeys(FUNCTIONS + MODULES, OFF))
    vars(rtedu).update(render=render)
    vars(checks).update(check=OFF, evaluate=OFF)
    vars(OFF).update(studio=studio)
    for name in MODULES:
        inside = pkgutil.iter_modules([f"{rtedu.__path__[0]}/{name}"], f"rtedu.{name}.")
        sys.modules.update(dict.fromkeys([f"rtedu.{name}", *(each.name for each in inside)], OFF))
    vars(builtins).update(input=no_input, get_ipython=OFF)
    if shell := get_ipython():
        vars(shell).update(system=OFF, run_line_magic=OFF)
        vars(shell.display_pub).update(publish=OFF, clear_output=OFF)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")
