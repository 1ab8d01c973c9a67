"""Migrate the checks that rtedu 0.1 stored: in a course's folder, or in a students' copy.

They name modules from inside the package, which have since moved. They are migrated as they are
read and their files are never rewritten, so a read-only or shared folder opens too.
"""

import io
import pickle
import re
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pkgutil import resolve_name
from types import CodeType
from typing import Any

from rtedu.scene import Scene

# Within rtedu: a pattern for each old name, and the name today.
_MOVES = {
    r"checks\.(cases|estimators|pictures|predictions|renders|rules|samplers|through)": (
        r"checks.kinds.\1"
    ),
    r"checks\.(directions|means|quasi)": r"checks.statistics.\1",
    r"checks\.(evidence|figures|models)": r"checks.explaining.\1",
    r"checks\.verdict(?= import|\.verdict)": "checks.marking",
    r"engine\.(film|settings)": r"rendering.\1",
    r"engine\.(hierarchy|trees)": r"engine.bvh.\1",
    r"engine\.display": "display.showing",
    r"engine\.triangles": "files.triangles",
    r"files\.scenefile": "assets.loading",
    r"materials\.Droplet": "materials.IsotropicPhase",
}


def upgraded(code: str) -> str:
    """Source code or a dotted name, with today's names. Each line keeps its number."""
    for old, new in _MOVES.items():
        code = re.sub(rf"\brtedu\.{old}\b", f"rtedu.{new}", code)
    return code.replace("path_tracer.aim_at_light", "path_tracer.sample_lights")


class UpgradingLoader(SourceFileLoader):
    """Imports a file of a course's checks."""

    def get_code(self, fullname: str) -> CodeType | None:
        source = decode_source(self.get_data(self.path))
        if (today := upgraded(source)) == source:
            return super().get_code(fullname)
        return self.source_to_code(today, self.path)  # cached bytecode would have the old names


def unpickle(contents: bytes, persistent_load: Callable[[Any], Any] | None = None) -> Any:
    """Part of a students' copy. Whatever its objects had cached is worked out again."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (module, name) == ("importlib", "import_module"):
                return lambda wanted: import_module(upgraded(wanted))
            if (today := upgraded(f"{module}.{name}")) != f"{module}.{name}":
                return resolve_name(today)
            return super().find_class(module, name)

        def persistent_load(self, key: Any) -> Any:
            return (persistent_load or super().persistent_load)(key)

    unpickler = Unpickler(io.BytesIO(contents))
    value, memo = unpickler.load(), unpickler.memo.copy()
    for each in memo.values():
        kind, state = type(each), getattr(each, "__dict__", {})
        if isinstance(each, Scene) and "spheres" in state and "others" in state:
            state["shapes"] = (*state["spheres"], *state["others"])
        if kind.__module__.startswith("rtedu.") and not kind.__module__.startswith("rtedu.checks."):
            for name in [n for n in state if isinstance(getattr(kind, n, None), cached_property)]:
                del state[name]
    return value
