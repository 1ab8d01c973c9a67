"""Which statements an answer's numbers come from, and how to hide them if one did not finish."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from rtedu.classroom.grading.kernel.portraits import UNMEASURED
from rtedu.classroom.grading.kernel.statements import Statement, leading_to, read_by
from rtedu.engine.language import translated

_CLOCKS = {"time", "timeit", "perf_counter", "process_time", "monotonic", "datetime"}


def needed(names: Collection[str], statements: Sequence[Statement]) -> set[int]:
    """Those that lead to `names`, and those that call a function which changes what they read."""
    wanted = read_by(names, statements)
    changing = {
        name
        for each in statements
        if isinstance(each.node, ast.FunctionDef | ast.ClassDef)
        and wanted & set(_changed(each.node))
        for name in each.binds
    }
    callers = {
        index
        for index, each in enumerate(statements)
        if changing and changing & (each.reads | read_by(each.reads, statements))
    }
    return leading_to(names, statements) | callers


def _changed(definition: ast.stmt) -> Iterator[str]:
    for node in ast.walk(definition):
        match node:
            case ast.Global(names):
                yield from names
            case (
                ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
                | ast.Attribute(ast.Name(name), _, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
            ):
                yield name


def timed(needed: Collection[int], statements: Sequence[Statement]) -> range:
    """From the first to the last of the `needed` statements that read a clock."""
    definitions = [s for s in statements if isinstance(s.node, ast.FunctionDef | ast.ClassDef)]
    places = [
        index
        for index in needed
        if (each := statements[index]) not in definitions
        and _CLOCKS & (each.reads | read_by(each.reads, definitions))
    ]
    return range(min(places, default=0), max(places, default=-1) + 1)


def without_computed(text: str, statements: Sequence[Statement]) -> str:
    """`text`, with only those numbers that stand in it as the notebook has them written out."""
    nodes = (n for s in statements if isinstance(s.node, ast.stmt) for n in ast.walk(s.node))
    pieces = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    written = [
        found.span()
        for piece in pieces
        if re.search(r"[^\W\d]", piece)
        for found in re.finditer(re.escape(piece.strip()), text)
    ]

    def hide(number: re.Match[str]) -> str:
        is_written = any(a <= number.start() and number.end() <= b for a, b in written)
        return number[0] if is_written else translated(UNMEASURED)

    return re.sub(r"\d+(?:[.,]\d+)*(?:e[-+]?\d+)?|\b(?:nan|inf|True|False)\b", hide, text)
