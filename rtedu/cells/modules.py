"""A learner's own .py files that were edited after the kernel imported them."""

import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from rtedu.engine.errors import is_library

# By a module's name: its spec, which a reload replaces, and its text if it is the learner's.
_seen: dict[str, tuple[Any, bytes | None]] = {}


def note_imports() -> None:
    """Call this after each cell."""
    for name, module in sys.modules.copy().items():
        spec = vars(module).get("__spec__") if type(module) is ModuleType else None
        if spec and (name not in _seen or _seen[name][0] is not spec):
            _seen[name] = spec, _text(spec)


def edited() -> list[str]:
    """The names of those modules."""
    note_imports()
    own = {name: each for name, each in _seen.items() if is_own(name) and name in sys.modules}
    return [name for name, (spec, text) in own.items() if text != _text(spec)]


def _text(spec: Any) -> bytes | None:
    if spec.has_location and spec.origin.endswith(".py") and not is_library(spec.origin):
        with suppress(OSError):
            return Path(spec.origin).read_bytes()
    return None


def is_own(module: str) -> bool:
    return module in _seen and _seen[module][1] is not None
