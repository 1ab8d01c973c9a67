"""Imports within the compiler point one way, as docs/compiler.md lists its parts."""

import re
from pathlib import Path

from rtedu import compiler

FOLDER = Path(compiler.__file__).parent
MANUAL = (Path(__file__).parents[2] / "docs" / "compiler.md").read_text("utf-8")
PARTS = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", MANUAL, re.MULTILINE)


def test_a_part_imports_only_from_itself_and_the_parts_below():
    upward = [
        f"{path.name} imports {other}"
        for path in FOLDER.rglob("*.py")
        for other in re.findall(r"rtedu\.compiler(?:\.| import )(\w+)", path.read_text("utf-8"))
        if PARTS.index(other) < PARTS.index(Path(path.relative_to(FOLDER).parts[0]).stem)
    ]
    assert len(PARTS) == 8 and upward == []
