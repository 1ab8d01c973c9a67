"""Notice a notebook that was copied from the course's solutions. It never changes a mark."""

import ast
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rtedu.courses.course import Course
from rtedu.courses.workspace import current_course

Cells = Sequence[tuple[str, str]]  # each one's type and text

# In tokens of a solution that the student was not given. A short answer has few right spellings,
# and counts only beside a long one. One that is alike but for its variables' names counts half.
SHORT, ENOUGH = 30, 60
SHORTEST_PROSE, SHORTEST_COMMENT = 80, 30  # letters


class Solution(NamedTuple):
    """What only the solutions of one lesson have."""

    prose: set[str]
    functions: list[tuple[ast.FunctionDef, int]]  # each with its count of tokens


def copied(cells: Cells, lesson: str) -> list[str] | None:
    """The long answers that are those of the solutions, or None if this notebook is no copy."""
    solution = _solution(current_course(), lesson)
    own, weight, names = _functions(cells), 0.0, []
    for function, size in solution.functions:
        if function.name in own and _shape(own[function.name]) == _shape(function):
            weight += size if _tokens(own[function.name]) == _tokens(function) else size / 2
            if size >= SHORT:
                names.append(function.name)
    return names if (names and weight >= ENOUGH) or _prose(cells) & solution.prose else None


@cache
def _solution(course: Course, lesson: str) -> Solution:
    editions = list(course.editions_of(lesson))

    def cells_in(folder: str) -> Cells:
        notebooks = (each[folder] for each in editions if folder in each)
        return [(c["cell_type"], c["source"]) for notebook in notebooks for c in notebook["cells"]]

    cells, given = cells_in("solutions"), [*cells_in("lessons"), *cells_in("exercises")]
    known = {line for cell in given for f in _functions([cell]).values() for line in _lines(f)}
    sizes = [
        (function, sum(len(_split(line)) for line in _lines(function) if line not in known))
        for function in _functions(cells).values()
    ]
    return Solution(_prose(cells) - _prose(given), sizes)


def _prose(cells: Cells) -> set[str]:
    """The explanations, the longer comments, and the markers round an answer."""
    texts = {" ".join(text.split()) for kind, text in cells if kind == "markdown"}
    code = "\n".join(text for kind, text in cells if kind == "code")
    comments = {comment.strip() for comment in re.findall(r"(?<!\S)# (?!>)(.*)", code)}
    return (
        {text for text in texts if _length(text) >= SHORTEST_PROSE}
        | {comment for comment in comments if _length(comment) >= SHORTEST_COMMENT}
        | set(re.findall("### BEGIN SOLUTION", code))
    )


def _length(text: str) -> int:
    """A Japanese character says about as much as two letters."""
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def _functions(cells: Cells) -> dict[str, ast.FunctionDef]:
    """The last definition of each, without its docstring. Comments and spacing are gone too."""
    found = {}
    for kind, text in cells:
        try:
            body = ast.parse(re.sub(r"(?m)^[%!].*", "", text)).body if kind == "code" else []
            for node in body:
                if isinstance(node, ast.FunctionDef):
                    node.body = node.body[bool(ast.get_docstring(node)) :] or [ast.Pass()]
                    ast.unparse(node)  # one that is nested too deeply fails here
                    found[node.name] = node
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return found


def _lines(function: ast.FunctionDef) -> list[str]:
    return [line.strip() for node in function.body for line in ast.unparse(node).splitlines()]


def _split(code: str) -> list[str]:
    return re.findall(r"\.?\w+|[^\w\s,():]+", code)


def _tokens(function: ast.FunctionDef) -> list[str]:
    return _split("\n".join(_lines(function)))


def _shape(function: ast.FunctionDef) -> list[str | int]:
    """Its tokens, with its variables numbered as they appear."""
    variables = {
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(function)
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    }
    numbers: dict[str, int] = {}
    return [numbers.setdefault(t, len(numbers)) if t in variables else t for t in _tokens(function)]
