"""What a running answer's frames tell: which loop it is in, and how it came by a None."""

import ast
import dis
import linecache
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from rtedu.checks.search.source import definition
from rtedu.engine.errors import is_library, where
from rtedu.engine.language import tr
from rtedu.usercode.copies import Copy


def _loops(code: CodeType) -> list[ast.While]:
    node = definition(code)
    return [loop for loop in ast.walk(node) if isinstance(loop, ast.While)] if node else []


def running_loop(error: BaseException, answer: Any) -> str:
    """The innermost `while` that `error` interrupted. With no frames, the only one there is."""
    frames = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_library(frame.f_code.co_filename)
    ]
    found = [
        (code, loop.lineno)
        for code, line in frames
        for loop in _loops(code)
        if loop.lineno <= (line or 0) <= (loop.end_lineno or 0)
    ]
    if not frames:
        codes = {function.__code__ for function in Copy(answer).functions}
        every = [(code, loop.lineno) for code in codes for loop in _loops(code)]
        found = every if len(every) == 1 else []
    if not found:
        return ""
    code, line = found[-1]
    return where(code.co_filename, code.co_name, line)


def raised_within(error: BaseException, answer: Any) -> bool:
    """Whether `error` passed through the answer's own code."""
    codes = {function.__code__ for function in Copy(answer).functions}
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))


def about_none(error: BaseException) -> str:
    """A hint, if `error` is from reading an attribute of None in the learner's own code."""
    frames = list(traceback.walk_tb(error.__traceback__))
    if type(error) is not AttributeError or error.obj is not None or not error.name or not frames:
        return ""
    frame, line = frames[-1]
    tree = None if is_library(frame.f_code.co_filename) else definition(frame.f_code)
    nodes = list(ast.walk(tree)) if tree else []
    owners = {
        ast.unparse(node.value): node.value
        for node in nodes
        if isinstance(node, ast.Attribute) and (node.attr, node.end_lineno) == (error.name, line)
        if not isinstance(node.value, ast.Name) or frame.f_locals.get(node.value.id, 0) is None
    }
    if len(owners) != 1:
        return ""
    [(name, owner)] = owners.items()
    stores = [n for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
    values = [n.value for n in nodes if isinstance(n, ast.Assign) and _assigns(n, name)]
    if not isinstance(owner, ast.Name):
        values = [owner]
    elif len(values) != sum(store.id == name for store in stores):
        values = []
    if values and all(getattr(getattr(v, "func", 0), "attr", "") == "intersect" for v in values):
        return tr(
            "`{name}` is None there, because that ray hits nothing. What should happen then?",
            name=name,
        )
    return tr(
        "`{name}` is None there. When can it be None, and what should happen then?", name=name
    )


def _assigns(statement: ast.Assign, name: str) -> bool:
    return any(getattr(target, "id", "") == name for target in statement.targets)


def _discarded(caller: FrameType | None) -> bool:
    """Whether the call that `caller` is making is a statement of its own."""
    if caller is None:
        return False
    steps = dis.get_instructions(caller.f_code)
    ahead = (step.opname for step in steps if step.offset > caller.f_lasti)
    return next(ahead, "") == "POP_TOP"


def none_on_purpose(call: Callable[[], Any]) -> bool:
    """Whether `call` gives a None that was written down, and not one from a missing `return`."""
    written = True

    def watch(frame: FrameType, event: str, value: Any) -> None:
        nonlocal written
        code = frame.f_code
        own = not is_library(code.co_filename) and code.co_name != "__init__"
        if event == "return" and value is None and own and not _discarded(frame.f_back):
            steps = [step for step in dis.get_instructions(code) if step.offset <= frame.f_lasti]
            source = steps[-1 if steps[-1].opname == "RETURN_CONST" else -2]
            if source.opname.endswith("_CONST") and (place := source.positions):
                # The None that Python adds takes the place of the last thing that ran.
                span = slice(place.col_offset, place.end_col_offset)
                text = linecache.getline(code.co_filename, place.lineno or 0).encode()[span]
                width = (span.stop or 0) - (span.start or 0)
                written = text == b"None" if text else width == len("None")

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        with suppress(Exception):
            return call() is None and written
    finally:
        sys.setprofile(before)
    return False
