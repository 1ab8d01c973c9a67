"""A notebook as a list of top-level statements, so that one bad line costs only itself."""

import ast
import linecache
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

# These magics only wrap ordinary code. The others become calls to get_ipython(), which is off.
_WRAPPERS = re.compile(r"(?m)^%%(?:time|timeit|capture|prun)\b.*$|^( *)%time +")


class Statement(NamedTuple):
    cell: int  # among the code cells, from 1
    line: int
    node: ast.stmt | SyntaxError  # the error stands for a whole cell
    binds: set[str]  # names that it sets
    touches: set[str]  # those, and names that it may change in place
    reads: set[str]

    @property
    def file(self) -> str:
        return f"<cell {self.cell}>"

    @property
    def place(self) -> str:
        text = linecache.getline(self.file, self.line).strip()
        return f"Code cell {self.cell}, line {self.line}:\n    {text:.200}"

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def split(cells: Sequence[str]) -> Iterator[Statement]:
    """The statements in order. Their text goes where tracebacks and verdicts look for it."""
    for number, source in enumerate(cells, 1):
        file, source = f"<cell {number}>", _WRAPPERS.sub(r"\1", source)
        # IPython drops blank lines at the top, which would put every line number out.
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
        try:
            nodes = ast.parse("\n" * blank + TransformerManager().transform_cell(source), file).body
        except Exception as error:
            syntax = error if isinstance(error, SyntaxError) else SyntaxError(str(error))
            meant = {"".join(found) for found in re.findall(r"(?m)def +(\w+)|^(\w+) *=", source)}
            yield Statement(number, syntax.lineno or 1, syntax, meant, meant, set())
        else:
            yield from (Statement(number, node.lineno, node, *_names(node)) for node in nodes)


def _names(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    binds, changes, reads = set(), set(), set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                binds.add(name)
            case ast.Name(name):
                reads.add(name)
            case ast.alias(name, alias):
                binds.add(alias or name.partition(".")[0])
            case (
                ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
                | ast.Attribute(ast.Name(name), _, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
            ):
                changes.add(name)
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}, {statement.name}, reads
    return binds, binds | changes, reads


def leading_to(names: Collection[str], statements: Sequence[Statement]) -> set[int]:
    """The indices of the statements that `names` seem to depend on."""
    wanted, found = {"*", *names}, set[int]()
    while new := {i for i, s in enumerate(statements) if s.touches & wanted} - found:
        found |= new
        wanted.update(*(statements[index].reads for index in new))
    return found


def called(statements: Sequence[Statement]) -> set[str]:
    """The names that are used as functions."""
    nodes = (n for s in statements if isinstance(s.node, ast.stmt) for n in ast.walk(s.node))
    return {n.func.id for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
