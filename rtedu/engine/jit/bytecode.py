"""Edits to a function's bytecode that let ordinary Python past Numba. No instruction moves."""

import dis
import inspect
from itertools import pairwise
from types import CodeType


def simplified(code: CodeType, silence: bool, stops_early: bool = False) -> CodeType:
    """`code` with its generator expressions as lists, and without its prints if `silence`."""
    raw, changes = bytearray(code.co_code), {}
    if silence:
        _blank_prints(code, raw)
    # A list is worked out to its end, where any() may stop early and so draw fewer numbers.
    if code.co_name == "<genexpr>" and not (stops_early and "rng" in code.co_freevars):
        _collect_yields(code, raw)
        changes = {"co_flags": code.co_flags & ~inspect.CO_GENERATOR, "co_exceptiontable": b""}
    stops_early = not {"any", "all"}.isdisjoint(code.co_names)
    inner = tuple(
        simplified(constant, silence, stops_early) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    )
    return code.replace(co_code=bytes(raw), co_consts=inner, **changes)  # type: ignore[arg-type]


def _put(raw: bytearray, offset: int, name: str, argument: int = 0, blanks: int = 0) -> None:
    new = bytes([dis.opmap[name], argument] + [dis.opmap["NOP"], 0] * blanks)
    raw[offset : offset + len(new)] = new


def _blank_prints(code: CodeType, raw: bytearray) -> None:
    """Blank out every print statement with its arguments, which need not be compilable."""
    start = None
    for step in dis.get_instructions(code):
        place = step.positions and (step.positions.lineno, step.positions.col_offset)
        if step.opname == "LOAD_GLOBAL" and step.argval == "print":
            start = step.offset, place
        elif step.opname == "POP_TOP" and start and start[1] == place:
            _put(raw, start[0], "NOP", blanks=(step.offset - start[0]) // 2)
            start = None


def _collect_yields(code: CodeType, raw: bytearray) -> None:
    """Start with an empty list, append to it in place of yielding, and return it."""
    loops = 0
    for step, following in pairwise([*(steps := list(dis.get_instructions(code))), steps[-1]]):
        loops += step.opname == "FOR_ITER"
        if step.opname == "RETURN_GENERATOR":
            _put(raw, step.offset, "BUILD_LIST", blanks=1)
        elif step.opname == "YIELD_VALUE":
            _put(raw, step.offset, "LIST_APPEND", loops + 1, blanks=2)
        elif step.opname == "RETURN_CONST":
            _put(raw, step.offset, "RETURN_VALUE")
        elif step.opname == "LOAD_CONST" and following.opname == "RETURN_VALUE":
            _put(raw, step.offset, "NOP")
