"""A Japanese font for matplotlib and for captions, on a machine that may have none."""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from rtedu.engine.language import current_language

FAMILY = "IPAexGothic"
_DRAWING = "matplotlib.figure"  # which whoever draws has to import


def is_wide(text: str) -> bool:
    """Whether some of `text` needs the Japanese font."""
    return any(unicodedata.east_asian_width(character) in "WFH" for character in text)


def font_file(text: str) -> Path:
    """A font that has the characters of `text`. matplotlib's has Greek letters too."""
    if is_wide(text):  # importing this package would change every figure's font
        return _folder("matplotlib_fontja") / "fonts" / "ipaexg.ttf"
    return _folder("matplotlib") / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"


def _folder(package: str) -> Path:
    if not (spec := find_spec(package)) or not spec.origin:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent


def japanese_first(families: Sequence[str]) -> list[str]:
    """Text with maths in it is set in the first font alone, so that must be the Japanese one."""
    return [FAMILY, *(name for name in families if name != FAMILY)]


def _add_font() -> None:
    from matplotlib import font_manager, rcParams

    known = font_manager.fontManager
    known.addfont(font_file("あ"))
    # It has one weight, and matplotlib would warn of each bold title.
    known.ttflist.append(replace(known.ttflist[-1], weight=700))
    families = [*rcParams["font.family"], FAMILY]
    rcParams["font.family"] = japanese_first(families) if current_language() == "ja" else families


class _AfterImport:
    """Adds the font once matplotlib is imported, whoever does so."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != _DRAWING:
            return None
        sys.meta_path.remove(self)
        spec: Any = find_spec(name)
        execute = spec.loader.exec_module

        def exec_module(module: ModuleType) -> None:
            execute(module)
            _add_font()

        spec.loader.exec_module = exec_module
        return spec


def install() -> None:
    """Give the font to the learner's figures as well as ours, without loading matplotlib."""
    if _DRAWING in sys.modules:
        _add_font()
    else:
        sys.meta_path.insert(0, _AfterImport())
