"""Imports point one way, as docs/architecture.md lists the layers, and never round in a circle."""

import ast
import re
from fnmatch import fnmatchcase
from graphlib import TopologicalSorter
from pathlib import Path

import rtedu

PACKAGE = Path(rtedu.__file__).parent
MANUAL = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
TABLE = MANUAL.partition("| Layer |")[2].partition("\n\n")[0].splitlines()[2:]
# From the lowest up. A name that ends in / stands for what no other row names in that folder.
LAYERS = [re.findall(r"`([^`]+)`", row.split("|")[2]) for row in reversed(TABLE)]
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").as_posix(): path for path in PACKAGE.rglob("*.py")
}


def level(module):
    found = [
        (len(name), number)
        for number, names in enumerate(LAYERS)
        for name in names
        if fnmatchcase(module, f"{name}*" if name.endswith("/") else name)
    ]
    assert found, f"{module} is in no layer"
    return max(found)[1]


def dotted_imports(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def imports(module):
    """The modules of the package that it names, at the top or anywhere else."""
    for top, *parts in dotted_imports(module):
        if module == "__init__" and parts[-1:] and parts[-1] in rtedu._LAZY:
            continue  # these are there for type checkers, and load only when they are used
        starts = ("/".join(parts[:length]) for length in range(len(parts), -1, -1))
        names = (name for start in starts for name in (start, f"{start}/__init__".lstrip("/")))
        if top == "rtedu":
            yield next(name for name in names if name in MODULES)


def test_a_module_imports_only_from_its_own_layer_and_below():
    upward = [
        f"{module} imports {other}"
        for module in MODULES
        for other in imports(module)
        if level(other) > level(module)
    ]
    assert upward == []


def test_there_are_no_circles():
    order = TopologicalSorter({module: set(imports(module)) for module in MODULES}).static_order()
    assert set(order) == MODULES.keys()


def test_the_manual_names_nothing_that_is_not_there():
    names = [name for layer in LAYERS for name in layer]
    assert [n for n in names if n not in MODULES and not (PACKAGE / n).is_dir()] == []


def test_llvm_stays_in_one_module():
    users = [m for m in MODULES if any(parts[0] == "llvmlite" for parts in dotted_imports(m))]
    assert users == ["compiler/backend/machine"]


def test_no_module_hides_a_function_that_is_exported_beside_it():
    assert {name for name in rtedu.__all__ if name in MODULES} == set()


def test_the_pixel_loop_comes_first():
    tree = ast.parse(MODULES["renderer"].read_text("utf-8"))
    assert next(n.name for n in tree.body if isinstance(n, ast.FunctionDef)) == "pixel_loop"
