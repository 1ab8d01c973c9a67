"""The learner's source: from running code to its syntax tree, and back."""

import ast
import inspect
import linecache
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import CodeType
from typing import Any, NamedTuple

from rtedu.checks.result import SourceLine

Definition = ast.FunctionDef | ast.Lambda
UNREADABLE = (SyntaxError, ValueError, RecursionError)


class Place(NamedTuple):
    """A line in a function, or in a statement outside any, that spans the lines in `span`."""

    file: str
    function: str
    line: int
    span: range


def statements(file: str) -> list[ast.stmt]:
    """All of a file or a cell, or nothing if it is not at hand or is not plain Python."""
    with suppress(*UNREADABLE):
        return ast.parse("".join(linecache.getlines(file))).body
    return []


def definition(code: CodeType) -> Definition | None:
    """The tree that `code` was compiled from, unless the source is gone or has changed since."""
    found = _matching(code)
    if found is None:  # a module may have been edited and reloaded
        linecache.checkcache(code.co_filename)
    return found or _matching(code)


def _matching(code: CodeType) -> Definition | None:
    for statement in statements(code.co_filename) or _block(code):
        if code.co_firstlineno <= (statement.end_lineno or 0):
            for node in ast.walk(statement):
                if isinstance(node, Definition) and _first_line(node) == code.co_firstlineno:
                    with suppress(*UNREADABLE, LookupError):
                        if _gist(compiled(node, code)) == _gist(code):
                            return node
    return None


def _block(code: CodeType) -> list[ast.stmt]:
    """The function alone, out of a cell that has magics or a syntax error elsewhere."""
    above = code.co_firstlineno - 1
    lines = linecache.getlines(code.co_filename)[above:]
    with suppress(Exception):  # the tokenizer has errors of its own
        text = "".join(inspect.getblock(lines))
        opening = "if 1:" if text[0].isspace() else ""
        return ast.parse(opening + "\n" * above + text).body
    return []


def _first_line(node: Definition) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _gist(code: CodeType) -> tuple[Any, ...]:
    """What stays the same however the code round a function is compiled."""
    constants = [
        _gist(c) if isinstance(c, CodeType) else c
        for c in code.co_consts
        if isinstance(c, CodeType | int | float)
    ]
    lines = {line for _, _, line in code.co_lines()}
    return code.co_name, code.co_names, code.co_varnames, constants, lines


def compiled(node: Definition, like: CodeType) -> CodeType:
    """The code of `node`, which sees the same class and enclosing variables as `like` does."""
    inner: ast.stmt
    if isinstance(node, ast.Lambda):
        inner = ast.copy_location(ast.Expr(node), node)
    else:
        inner = node
    path = [like.co_name]
    owner = ["<>", *like.co_qualname.split(".")][-2]
    if owner.isidentifier():  # for super() and for private names
        inner, path = _round(f"class {owner}: pass", inner), [owner, *path]
    if free := like.co_freevars:
        unbound = path[0].isidentifier() and path[0] not in free
        opening = f"global {path[0]}" if unbound else "pass"
        inner = _round(f"def enclosing({', '.join(free)}): {opening}", inner)
        path = ["enclosing", *path]
    code = compile(ast.Module([inner], []), like.co_filename, "exec", dont_inherit=True)
    for name in path:
        code = [c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name][-1]
    return code.replace(co_qualname=like.co_qualname)


def _round(header: str, inner: ast.stmt) -> ast.stmt:
    outer: Any = ast.parse(header).body[0]
    outer.body.append(inner)
    return outer


def listing(places: Sequence[Place]) -> tuple[SourceLine, ...]:
    """The lines at `places`, each with the one before and the one after."""

    def lines() -> Iterator[SourceLine]:
        marked = {(place.file, place.line) for place in places}
        for file, function, line, span in sorted(places, key=lambda p: (p.file, p.line)):
            for number in range(line - 1, line + 2):
                text = linecache.getline(file, number).rstrip()[:200]
                if number in span and text:
                    yield SourceLine(file, function, number, text, (file, number) in marked)

    return tuple(dict.fromkeys(lines()))
