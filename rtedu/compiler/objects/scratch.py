"""Globals and fields that a tracer uses as scratch space, as in `self.rng = rng`.

Each sample keeps what it stores there to itself. That means the same as in Python so long as no
sample reads what another left behind, so each place records whether a sample read it before
storing, and which was the last to leave it changed. If both happen, the interpreter takes over.
"""

from collections.abc import Callable, Hashable
from typing import Any

from rtedu.compiler.fallback import Cause
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import Builder, intrinsic
from rtedu.compiler.ir.program import MOST_SCRATCH
from rtedu.compiler.objects.numbers import as_word
from rtedu.compiler.types.lattice import INT, UNSET, Shape
from rtedu.compiler.types.values import NOTHING, TRUE, Value, record

# Words of the context: the sample's own values, a bit for each place that was read first, and for
# each place the last sample to leave it changed.
FRAME, READ, CHANGED = 7, 8, 9

Original = Callable[[Builder, Value], Value]  # reads the place itself, given the object that has it


class _Frame:
    pass


def _frame(ir: Builder) -> Value:
    return ir.load(ir.heap.layout(Shape(_Frame, ())), "%context", FRAME)


def _number(ir: Builder, place: Hashable, original: Original) -> int:
    places = ir.program.scratch
    if place not in places:
        if len(places) == MOST_SCRATCH:
            ir.fail(Cause.TOO_VARIED)
        places[place] = original
        ir.program.scratch_places.notify()
    return list(places).index(place)


def _if_stored(
    ir: Builder, number: int, yes: Callable[..., Value], no: Callable[[], Value]
) -> Value:
    def one(entry: Value) -> Value:
        return no() if entry.type is UNSET else yes(*entry.fields)

    return ir.split(memory.get_field(ir, _frame(ir), number), one)


def _same_owner(ir: Builder, a: Value, b: Value) -> str:
    return ir.let(f"icmp eq ptr {a.part}, {b.part}") if a.parts else "true"


def read(ir: Builder, place: Hashable, owner: Value, original: Original) -> Value:
    number = _number(ir, place, original)

    def as_it_was() -> Value:
        bits = ir.let(f"or i64 {ir.load(INT, '%context', READ).part}, {1 << number}")
        ir.store(Value(INT, [bits]), "%context", READ)
        return original(ir, owner)

    def stored(holder: Value, value: Value) -> Value:
        return ir.choose(_same_owner(ir, holder, owner), lambda: value, as_it_was)

    return _if_stored(ir, number, stored, as_it_was)


def write(ir: Builder, place: Hashable, owner: Value, original: Original, value: Value) -> Value:
    number = _number(ir, place, original)

    def stored(holder: Value, _: Value) -> Value:  # A place holds one object's field.
        ir.fail_if(
            ir.negate(_same_owner(ir, holder, owner)), Cause.CHANGE, holder.type.cls.__name__
        )
        return NOTHING

    _if_stored(ir, number, stored, lambda: NOTHING)
    memory.set_field(ir, _frame(ir), number, record(Shape(_Frame, (0, 1)), [owner, value]))
    return NOTHING


@intrinsic
def begin(ir: Builder) -> Value:
    if any(isinstance(mark, tuple) and mark[0] == "scratch" for mark in ir.heap.marks):
        ir.store(memory.box(ir, record(Shape(_Frame, ()), [])), "%context", FRAME)
    return TRUE


@intrinsic
def end(ir: Builder, sample: Value) -> Value:
    ir.program.scratch_places.read(ir.unit)
    for number, original in enumerate(list(ir.program.scratch.values())):

        def stored(owner: Value, value: Value, number: int = number, look: Any = original) -> Value:
            before = ir.load(INT, "%context", CHANGED + number).part
            restored = ir.split(
                look(ir, owner),
                lambda old: ir.apply(
                    _is_restored,
                    NOTHING if old.type is UNSET else old,
                    value,
                    old.type is not UNSET,
                ),
            ).part
            last = ir.select(restored, "i64", before, as_word(ir, sample))
            ir.store(Value(INT, [last]), "%context", CHANGED + number)
            return NOTHING

        _if_stored(ir, number, stored, lambda: NOTHING)
    return NOTHING


def _is_restored(old: Any, new: Any, was_set: bool) -> bool:
    if isinstance(old, int | float | None) and isinstance(new, int | float | None):
        return was_set and type(old) is type(new) and bool(old == new)
    return False
