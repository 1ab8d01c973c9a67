"""The slips of a method: in its name, and in its use of `self`."""

import ast
import difflib
import re
from collections.abc import Iterator

from rtedu.checks.lint.meanings import Meanings, Slip
from rtedu.engine.language import tr

SPECIAL = "init add sub mul rmul truediv neg matmul getitem iter call".split()
MISTAKEN = {"div": "truediv", "divide": "truediv", "mult": "mul", "rmult": "rmul", "int": "init"}


def of_method(names: Meanings) -> Iterator[Slip]:
    tree, owner = names.tree, names.owner
    if owner is None or not isinstance(tree, ast.FunctionDef):
        return
    if (meant := _special(tree.name)) and meant not in vars(owner):
        hint = tr(
            "Python never calls a method named `{name}`. Did you mean `{meant}`?",
            name=tree.name,
            meant=meant,
        )
        yield "misnamed", tree.lineno, hint
    nodes = list(ast.walk(tree))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    if "self" in read - names.variables and not tree.decorator_list:
        hint = tr("`{name}` uses `self`, which must be its first parameter.", name=tree.name)
        yield "no-self", tree.lineno, hint
    if found := re.search(rf"'{owner.__name__}' object has no attribute '(\w+)'", names.error):
        yield from _lacking(found[1], tree, names)


def _special(name: str) -> str:
    """The special method that a name with underscores was meant to be, or ""."""
    word = name.strip("_")
    if name.count("_") < 2 or not name.startswith("_") or "_" in word:
        return ""
    word = MISTAKEN.get(word, word)
    return f"__{word}__" if word in SPECIAL and name != f"__{word}__" else ""


def _lacking(wanted: str, tree: ast.FunctionDef, names: Meanings) -> Iterator[Slip]:
    """Where the attribute `wanted`, which an object was seen to lack, should have been made."""
    made = [(tree.name, tree.lineno)]
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) if name == wanted and tree.name == "__init__":
                if wanted not in names.data:
                    hint = tr(
                        "`{name}` on line {line} is forgotten when `__init__` ends. To keep it, "
                        "write `self.{name}`.",
                        name=name,
                        line=node.lineno,
                    )
                    yield "no-self", node.lineno, hint
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                made.append((name, node.lineno))
    for name, line in made:
        if name not in names.asked and difflib.get_close_matches(wanted, [name], 1, 0.8):
            # If the class makes both, or reads `wanted` just once, the slip may be in that.
            if wanted not in names.data and names.asked.count(wanted) != 1:
                hint = tr(
                    "`{wanted}` is needed, and line {line} calls it `{name}`.",
                    wanted=wanted,
                    line=line,
                    name=name,
                )
                yield "misnamed", line, hint
