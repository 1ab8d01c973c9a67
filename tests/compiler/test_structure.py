"""docs/internals/compiler.md is true: imports follow its table, and its examples work."""

import math
import re
from pathlib import Path

from compiler.both_ways import compare, define
from rtedu import compiler
from rtedu.compiler.ir import builder

FOLDER = Path(compiler.__file__).parent
MANUAL = (Path(__file__).parents[2] / "docs/internals/compiler.md").read_text("utf-8")
PARTS = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", MANUAL, re.MULTILINE)


def test_a_part_imports_only_from_itself_and_the_parts_below():
    upward = [
        f"{path.name} imports {other}"
        for path in FOLDER.rglob("*.py")
        for other in re.findall(r"rtedu\.compiler(?:\.| import )(\w+)", path.read_text("utf-8"))
        if PARTS.index(other) < PARTS.index(Path(path.relative_to(FOLDER).parts[0]).stem)
    ]
    assert len(PARTS) == 8 and upward == []


def test_the_examples_of_adding_a_built_in_work(monkeypatch):
    source = "---\nreturn math.remainder(x * 9, 0.7), math.ulp(y) * 2**60, 0"
    assert compare(define(source)["tracer"]) == 1
    # The examples replace these entries, which are then removed after the test.
    monkeypatch.setitem(builder.STAND_INS, math.remainder, None)
    monkeypatch.setitem(builder.INTRINSICS, math.ulp, None)
    blocks = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec("\n".join(blocks), {"__name__": "rtedu.compiler.example"})
    assert compare(define(source)["tracer"], tolerance=0) == 0
