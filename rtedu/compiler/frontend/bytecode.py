"""Bytecode of Python 3.11 to 3.15, as one small set of steps for a stack machine.

No other module knows which Python this is. An instruction that is not known here stays under its
own name, and a sample that reaches it goes to the interpreter.
"""

import dis
import opcode
import operator
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

VERSION = sys.version_info[:2]
ITERATOR_SLOTS = 2 if VERSION >= (3, 15) else 1

_BINARY = "add and_ floordiv lshift matmul mul mod or_ pow rshift sub truediv xor".split()
_BINARY += [f"i{name.rstrip('_')}" for name in _BINARY] + ["getitem"]
_COMPARISONS = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">": "gt", ">=": "ge"}
_IGNORED = """NOP RESUME PRECALL EXTENDED_ARG CACHE COPY_FREE_VARS NOT_TAKEN KW_NAMES""".split()
_APPLIED: dict[str, tuple[Any, int]] = {
    "BINARY_SUBSCR": (operator.getitem, 2),
    "TO_BOOL": (bool, 1),
    "UNARY_INVERT": (operator.invert, 1),
    "UNARY_NEGATIVE": (operator.neg, 1),
    "UNARY_NOT": (operator.not_, 1),
    "UNARY_POSITIVE": (operator.pos, 1),
    "INTRINSIC_UNARY_POSITIVE": (operator.pos, 1),
    "FORMAT_SIMPLE": (format, 1),
    "FORMAT_WITH_SPEC": (format, 2),
    "CONVERT_VALUE": (repr, 1),
}
_RENAMED = {
    "INTRINSIC_LIST_TO_TUPLE": "list_to_tuple",
    "LOAD_FAST_CHECK": "load_fast",
    "LOAD_FAST_BORROW": "load_fast",
}
_BY_VALUE = "LOAD_CONST", "STORE_ATTR", "IMPORT_NAME", "IMPORT_FROM", "STORE_GLOBAL"
_POP = "pop_top", None


class Handler(NamedTuple):
    """Where an exception goes, and how much of the stack it keeps."""

    target: int
    depth: int
    padded: bool  # with one more slot, under the exception


class Step(NamedTuple):
    name: str
    argument: Any
    line: int
    target: int | None = None  # the index of the step that it may jump to
    handler: Handler | None = None

    @property
    def starts_loop(self) -> bool:
        """Whether it hands the top of the stack to a loop, or to a generator expression's call."""
        return self.name == "get_iter" or self[:2] == ("call", (0, ()))


def _translate(old: dis.Instruction, keywords: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
    """(name, argument) for each step, and then the offset to jump to if there is one."""
    name, value = old.opname, old.argval
    number = old.arg or 0
    if name == "CALL_INTRINSIC_1":
        name = old.argrepr
    if name in _APPLIED:
        yield "apply", _APPLIED[name]
    elif name == "BINARY_OP":
        yield "apply", (getattr(operator, _BINARY[number]), 2)
    elif name == "COMPARE_OP":
        yield "apply", (getattr(operator, _COMPARISONS[value]), 2)
        if VERSION >= (3, 13) and number & 16:
            yield "apply", (bool, 1)
    elif name in ("IS_OP", "CONTAINS_OP"):
        yield "swap", 2
        yield "apply", (operator.is_ if name == "IS_OP" else operator.contains, 2)
        yield from [("apply", (operator.not_, 1))] * number
    elif name == "BUILD_SLICE":
        yield "apply", (slice, number)
    elif name in ("BINARY_SLICE", "STORE_SLICE"):
        yield "apply", (slice, 2)
        yield ("apply", (operator.getitem, 2)) if name == "BINARY_SLICE" else ("store_subscr", 0)
    elif name == "FORMAT_VALUE":
        width = 2 if number & 4 else 1
        if number & 3:
            yield from [("swap", width), ("apply", (repr, 1)), ("swap", width)]
        yield "apply", (format, width)
    elif name.count("FAST") == 2:  # two instructions in one
        halves = name.replace("_BORROW", "").lower().split("_")
        yield f"{halves[0]}_fast", number >> 4
        yield f"{halves[2]}_fast", number & 15
    elif name in ("LOAD_SMALL_INT", "RETURN_CONST"):
        yield "load_const", value
        yield from [("return_value", None)] * (name == "RETURN_CONST")
    elif name == "LOAD_ASSERTION_ERROR":
        yield "load_const", AssertionError
    elif name == "LOAD_COMMON_CONSTANT":
        yield "load_const", vars(opcode)["_common_constants"][number]
    elif name == "LOAD_GLOBAL":
        steps = [("push_null", None)] * (number & 1) + [("load_global", value)]
        yield from steps if VERSION < (3, 13) else reversed(steps)
    elif name in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
        if name == "LOAD_SUPER_ATTR":
            yield from [("apply", (super, 2)), ("swap", 2), _POP]
        yield "load_attr", value
        if name == "LOAD_METHOD" or (VERSION >= (3, 12) and number & 1):
            yield "push_null", None
    elif name in ("CALL", "CALL_KW"):
        yield "call", (number, keywords if name == "CALL" else None)
    elif name == "CALL_FUNCTION_EX":
        yield from [("push_null", None)] * (VERSION < (3, 14) and not number & 1)
        yield "call_spread", None
    elif name == "MAKE_FUNCTION":
        yield "make_function", None
        yield from (("set_function_attribute", flag) for flag in (8, 4, 2, 1) if number & flag)
    elif name == "BEFORE_WITH":
        yield from [("copy", 1), ("load_attr", "__exit__"), ("swap", 2)]
        yield from [("load_attr", "__enter__"), ("push_null", None), ("call", (0, ()))]
    elif name == "LOAD_SPECIAL" and number < 2:
        yield from [("load_attr", ("__enter__", "__exit__")[number]), ("push_null", None)]
    elif name in ("GET_ITER", "GET_YIELD_FROM_ITER"):
        yield "get_iter", None
        yield from [("push_null", None)] * (ITERATOR_SLOTS - 1)
    elif name in ("FOR_ITER", "SEND"):  # when it has ended, None stands in for the item
        yield from [_POP] * (name == "SEND")
        yield "for_iter", (ITERATOR_SLOTS, _ending(name)), value
    elif name in ("END_FOR", "POP_ITER"):
        yield from [_POP] * (ITERATOR_SLOTS if name == "POP_ITER" else 1 + (VERSION == (3, 12)))
    elif name == "END_SEND":
        yield from [("swap", 2), _POP] * ITERATOR_SLOTS
    elif name.startswith("POP_JUMP"):
        if name.endswith("NONE"):
            yield from [("load_const", None), ("apply", (operator.is_, 2))]
        yield "jump_if", not name.endswith(("FALSE", "NOT_NONE")), value
    elif name.endswith("_OR_POP"):
        yield from [("copy", 1), ("jump_if", "TRUE" in name, value), _POP]
    elif name.startswith("JUMP"):
        yield "jump", None, value
    elif name not in _IGNORED:
        yield _RENAMED.get(name, name.lower()), value if name in _BY_VALUE else number


def _ending(name: str) -> tuple[int, int]:
    """How many slots an exhausted iterator pops, and how many Nones it then pushes."""
    return (1, int(name == "SEND")) if VERSION == (3, 11) else (0, 1)


class Routine:
    """The steps of a code object, with what must be known about them beforehand."""

    def __init__(self, code: CodeType) -> None:
        cells = [name for name in code.co_cellvars if name not in code.co_varnames]
        self.names = [*code.co_varnames, *cells, *code.co_freevars]
        self.first_free = len(self.names) - len(code.co_freevars)
        self.steps = self._read(code)
        jumps = [(i, s.target) for i, s in enumerate(self.steps) if s.target is not None]
        self.loops = {target: index for index, target in jumps if target <= index}  # start: end
        for index, step in enumerate(self.steps):
            if step.handler and step.handler.target <= index:
                self.loops.setdefault(step.handler.target, index)
        self.pauses = [i for i, s in enumerate(self.steps) if s.name in _PAUSES]
        self.starts = {target for _, target in jumps} | {index + 1 for index in self.pauses}
        self.starts |= {step.handler.target for step in self.steps if step.handler}
        self.live = self._liveness()
        self.boxed = {s.argument for s in self.steps if s.name == "make_cell"}
        self.boxed = {slot for slot in self.boxed if self._changes_after_capture(code, slot)}

    def _read(self, code: CodeType) -> list[Step]:
        found: list[tuple[Any, ...]] = []
        indices, line = {}, code.co_firstlineno
        keywords: tuple[str, ...] = ()
        for old in dis.get_instructions(code):
            indices[old.offset] = len(found)
            line = (old.positions and old.positions.lineno) or line
            for name, argument, *target in _translate(old, keywords):
                if name == "call":
                    keywords = ()
                    bare = argument[0] == 0 and {s[1] for s in found[-2:] if s[0] in _CALLEE} == {
                        "super", None,
                    }  # fmt: skip
                    if bare and "__class__" in code.co_freevars:
                        found.append(("load_deref", self.names.index("__class__"), line))
                        found.append(("load_deref", 0, line))
                        argument = 2, ()
                elif name == "load_fast" and self.names[argument] in _shared(code):
                    name = "load_closure"
                found.append((name, argument, line, *target))
            if old.opname == "KW_NAMES":
                keywords = code.co_consts[old.arg or 0]
        steps = [Step(*step[:3], *map(indices.__getitem__, step[3:])) for step in found]
        if any(step.name == "push_exc_info" for step in steps):  # Otherwise entries only clean up.
            for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
                handler = Handler(indices[entry.target], entry.depth, entry.lasti)
                for index in range(indices[entry.start], indices.get(entry.end, len(steps))):
                    steps[index] = steps[index]._replace(handler=handler)
        return steps

    def handles_closing(self, index: int) -> bool:
        """Whether a generator runs code of its own if it is dropped while paused at this step."""
        handler = self.steps[index].handler
        while handler:
            index = handler.target
            while (step := self.steps[index]).name != "reraise":
                if step.name not in _MATCHING or step.argument in (
                    "BaseException",
                    "GeneratorExit",
                ):
                    return True
                index = index + 1 if step.target is None else step.target
            handler = step.handler
        return False

    def _next(self, index: int) -> list[int]:
        step = self.steps[index]
        onward = step.name not in ("jump", "return_value", "raise_varargs", "reraise")
        following = [index + 1] if onward and index + 1 < len(self.steps) else []
        following += [step.handler.target] if step.handler else []
        return following if step.target is None else [*following, step.target]

    def _liveness(self) -> list[int]:
        """Before each step, the variables that may yet be read, as bits."""
        live, changed = [0] * len(self.steps), True
        while changed:
            changed = False
            for index in reversed(range(len(live))):
                step, bits = self.steps[index], 0
                for following in self._next(index):
                    bits |= live[following]
                if step.name == "store_fast":
                    bits &= ~(1 << step.argument)
                elif step.name in _READS:
                    bits |= 1 << step.argument
                changed |= bits != live[index] and bool(self.loops)
                live[index] = bits
        return live

    def _changes_after_capture(self, code: CodeType, slot: int) -> bool:
        """Whether the variable needs a cell. Otherwise inner functions are given its value."""
        if _rebinds(code, self.names[slot]):
            return True
        waiting = [i for i, step in enumerate(self.steps) if step[:2] == ("load_closure", slot)]
        seen = set(waiting)
        for index in waiting:
            waiting += (new := set(self._next(index)) - seen)
            seen |= new
        return any(self.steps[index][:2] == ("store_deref", slot) for index in seen)


_CALLEE = "load_global", "push_null"
_MATCHING = """push_exc_info load_global build_tuple check_exc_match jump_if copy pop_except
    intrinsic_stopiteration_error""".split()
_PAUSES = "return_generator", "yield_value"
_READS = """load_fast load_fast_and_clear delete_fast load_closure load_deref store_deref
    make_cell""".split()


def _shared(code: CodeType) -> tuple[str, ...]:
    return code.co_cellvars + code.co_freevars


def _rebinds(code: CodeType, name: str) -> bool:
    """Whether a function within `code` assigns to `name` as nonlocal."""
    return any(
        _rebinds(inner, name)
        or any(s.opname == "STORE_DEREF" and s.argval == name for s in dis.get_instructions(inner))
        for inner in code.co_consts
        if isinstance(inner, CodeType) and name in inner.co_freevars
    )


routine = lru_cache(maxsize=512)(Routine)
