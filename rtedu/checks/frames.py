"""What a running answer's frames tell: which loop it is in, and how it came to return None."""

import ast
import dis
import linecache
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from rtedu.checks.search.copies import Copy
from rtedu.checks.search.source import definition
from rtedu.engine.errors import is_library, where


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


def none_on_purpose(call: Callable[[], Any]) -> bool:
    """Whether `call` gives a None that was written down, and not one from a missing `return`."""
    written = True

    def watch(frame: FrameType, event: str, value: Any) -> None:
        nonlocal written
        code = frame.f_code
        own = not is_library(code.co_filename) and code.co_name != "__init__"
        if event == "return" and value is None and own:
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
