"""Imports point one way, and Numba stays in one place."""

import ast
from pathlib import Path

import pytest

import rtedu

PACKAGE = Path(rtedu.__file__).parent
LAYERS = [
    "validation vector rng sobol knob image deadline reach workers montecarlo",
    "geometry optics camera sampling lights hierarchy scene scenefile",
    "tracers",
    "shot notices jit film renderer",
    "display figures",
    "widgets",
    "checks demos inspector",
    "classroom",
    "cli __init__ __main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize(
    "part", [p for p in PACKAGE.iterdir() if p.stem in LEVEL], ids=lambda p: p.stem
)
def test_a_part_imports_only_from_its_own_layer_and_below(part):
    for path in part.rglob("*.py") if part.is_dir() else [part]:
        for top, *rest in imports(path):
            assert top not in ("numba", "llvmlite") or part.stem == "jit", path
            if top == "rtedu" and rest and rest[0] in LEVEL:
                assert LEVEL[rest[0]] <= LEVEL[part.stem], f"{path} imports {rest[0]}"


def test_every_part_has_a_layer():
    parts = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {part.removesuffix(".py") for part in parts} == LEVEL.keys()
