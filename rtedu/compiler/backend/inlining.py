"""Choose which calls are inlined.

LLVM's optimiser takes quadratic time over a long function. No function that it is given passes a
fixed length, so the whole takes time in proportion to the code. Sizes are in lines of LLVM text.
"""

from collections import Counter
from itertools import groupby

from rtedu.compiler.ir.builder import MOST_COPIES, OUT_OF_LINE
from rtedu.compiler.ir.program import Unit

MOST_ADDED = 4000  # A function is written out at each of its calls while that adds no more.
TINY = 100  # A function of this size is inlined however many calls it has.
LONGEST = 10_000  # A function takes in its callees, smallest first, up to this size.
LONGEST_OPTIMISED = 6000  # This is some 500 lines of Python, with nothing inlined.


class Inlining:
    def __init__(self, units: list[Unit]) -> None:
        """`units` has callees before their callers, except in a cycle, and the root last."""
        self.recursive: set[Unit] = set()
        self._apart: set[Unit] = set()  # those that are never inlined
        self._sizes: dict[Unit, int] = {}  # with what is inlined into each
        self._inlined: set[Unit] = set()  # wherever there is room; LLVM decides on the others
        self._no_room: dict[Unit, set[Unit]] = {}  # for each, the callees that it must call
        calls = Counter(callee for unit in units for callee in unit.callees)
        for unit in units:
            self.recursive |= {callee for callee in unit.callees if callee not in self._sizes}
            self._sizes[unit] = size = self._fill(unit)
            is_common = calls[unit] > MOST_COPIES and size > TINY
            if is_common or unit.source.code in OUT_OF_LINE or _is_too_long(unit):
                self._apart.add(unit)
            elif size < MOST_ADDED // 8 or size * (calls[unit] - 1) < MOST_ADDED:
                self._inlined |= {unit} - self.recursive
        remaining = (set(units) - self._inlined).union([units[-1]], *self._no_room.values())
        self.lines = sum(self._sizes[unit] for unit in remaining)

    def _fill(self, unit: Unit) -> int:
        def cost(callee: Unit) -> int:
            return self._sizes[callee] if callee in self._inlined else 0

        size, self._no_room[unit] = len(unit.lines), set()
        for each, group in groupby(sorted(unit.callees, key=cost), cost):
            callees = list(group)
            if _is_too_long(unit) or size + each * len(callees) > LONGEST:
                self._no_room[unit].update(callees)
            else:
                size += each * len(callees)
        return size

    def attributes(self, unit: Unit) -> str:
        if unit in self._inlined:
            return "alwaysinline"
        limits = " noinline" * (unit in self._apart) + " optnone" * _is_too_long(unit)
        return f'"no-stack-arg-probe"{limits}'

    def body(self, unit: Unit) -> list[str]:
        """The lines of `unit`, with a mark on each call that there is no room to inline."""
        if not (names := {callee.name for callee in self._no_room[unit]}):
            return unit.lines
        called = (line.partition('@"')[2].partition('"(')[0] for line in unit.lines)
        return [a + " noinline" * (b in names) for a, b in zip(unit.lines, called, strict=True)]


def _is_too_long(unit: Unit) -> bool:
    return len(unit.lines) > LONGEST_OPTIMISED
