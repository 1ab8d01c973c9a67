"""While a notebook is graded, whatever only shows something is switched off."""

import builtins
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np
from IPython import get_ipython

import rtedu
from rtedu import checks, renderer

FUNCTIONS = "check", "evaluate", "inspect_pixel", "inspect_rays", "listing", "live", "show"
MODULES = "demos", "figures", "figures.targets", "inspector", "widgets"


class Off(ModuleType):
    """Can be imported from, called and looked into, and does nothing."""

    def __call__(self, *args: Any, **kwargs: Any) -> "Off":
        return self

    def __getattr__(self, name: str) -> "Off":
        if name.startswith("__"):
            raise AttributeError(name)
        return self


OFF = Off("switched_off")


def switch_off(render_matters: Callable[[], bool]) -> None:
    """For the rest of this process. A render is plain grey, unless `render_matters()`."""
    real = renderer.render

    def render(*args: Any, **options: Any) -> rtedu.Image:
        if render_matters():
            return real(*args, **options)
        width, height = renderer.picture_size(options.get("width"), options.get("height"))
        return rtedu.Image(np.broadcast_to(0.5, (height, width, 3)))

    def no_input(prompt: str = "") -> str:
        raise EOFError("nobody can type an input() during grading")

    for module in rtedu, renderer:
        vars(module)["render"] = render
    vars(rtedu).update(dict.fromkeys(FUNCTIONS + MODULES, OFF))
    vars(checks).update(check=OFF, evaluate=OFF)
    sys.modules.update({f"rtedu.{name}": OFF for name in MODULES})
    vars(builtins).update(input=no_input, get_ipython=OFF)
    if shell := get_ipython():
        vars(shell).update(system=OFF, run_line_magic=OFF)
        vars(shell.display_pub).update(publish=OFF, clear_output=OFF)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")


@contextmanager
def checks_restored() -> Iterator[None]:
    """Undo whatever this block assigns to the checker's modules and classes, or to the folder."""
    modules = [m for name, m in sys.modules.items() if name.startswith("rtedu.checks")]
    classes = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
    ]
    saved, folder = [(owner, dict(vars(owner))) for owner in [*modules, *classes]], os.getcwd()
    yield
    os.chdir(folder)
    for owner, attributes in saved:
        for name, value in attributes.items():
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)
