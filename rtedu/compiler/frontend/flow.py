"""Walk a function's steps once, keeping track of its variables where branches part and meet.

A loop is compiled on a guess at what varies in it. If the guess was too narrow, it is widened and
the function is compiled again.
"""

import inspect
from contextlib import suppress
from dataclasses import dataclass
from types import GeneratorType
from typing import NoReturn

from rtedu.compiler.fallback import Cause, Dead, Failure
from rtedu.compiler.frontend.bytecode import ITERATOR_SLOTS, routine
from rtedu.compiler.ir import memory
from rtedu.compiler.ir.builder import Block, Builder, Edge
from rtedu.compiler.ir.context import EXCEPTION_BITS, FAILURE_UNIT, STOP
from rtedu.compiler.ir.program import INVARIANT, Program, Unit
from rtedu.compiler.types.lattice import INT, NEVER, RAISED, STRING, Shape, join
from rtedu.compiler.types.values import MISSING, NOTHING, Value, indexed, record, tuple_of, whole


class Paused:
    """The class of a generator's frame."""

    stands_for = GeneratorType


@dataclass
class Loop:
    start: Block
    values: list[Value]
    inputs: dict[int, list[list[str]]]  # to the phis of each slot that varies


class Flow(Builder):
    def __init__(self, program: Program, unit: Unit) -> None:
        super().__init__(program, unit)
        self.code, self.routine = unit.source.code, routine(unit.source.code)
        self.slots: list[Value] = []  # the variables, and above them the stack
        self.index = 0
        self.pending: dict[int, list[Edge]] = {}
        self.loops: dict[int, Loop] = {}
        self.returns: list[Edge] = []
        self.generator = NOTHING
        self.earlier_fields = NOTHING  # `fields`, as they were before this step
        module = unit.source.globals.get("__name__") or ""
        self.is_ours = module.partition(".")[0] == "rtedu"

    def run(self) -> None:
        unit = self.unit
        given = [Value(p.type, [self.name() for _ in p.type.words]) for p in unit.parameters]
        unit.arguments = [text for value in given for text in value.typed()]
        unit.callees, unit.variables = [], []
        for place, parameter in enumerate(unit.parameters):
            if parameter.type is STRING and isinstance(parameter.known, str):
                given[place] = self.constant(parameter.known)
        if any(value.type.unfinished for value in given):
            self.fields = given.pop()
        with suppress(Dead):
            self._resume(*given) if unit.resumes else self._begin(given)
        while self.pending:
            with suppress(Dead):
                self._walk(min(self.pending))
        self._finish()

    def _begin(self, given: list[Value]) -> None:
        count = len(given) - len(self.code.co_freevars)
        unset = [MISSING] * (self.routine.first_free - count)
        self.slots = [*given[:count], *unset, *given[count:]]
        self.jump(0)

    def _walk(self, index: int) -> None:
        *self.slots, self.fields = self.merge(self.pending.pop(index))
        if index in self.routine.loops:
            self._enter_loop(index)
        while True:
            self.index, step = index, self.routine.steps[index]
            self.earlier_fields, self.fields_at_risk = self.fields, False
            self.program.count_step()
            if self.is_learners:
                self.blame = Failure(Cause.RAISES, "", self.code, step.line)
            self.site = self.unit.site or (id(self.code), index)
            action = getattr(self, f"do_{step.name}", None)
            if action is None:
                self.fail(Cause.STATEMENT, step.name)
            action(step.argument)
            if (index := index + 1) in self.routine.starts:
                return self.jump(index)

    def _live(self, index: int) -> list[Value]:
        live, count = self.routine.live[index], len(self.routine.names)
        return [v if k >= count or live >> k & 1 else MISSING for k, v in enumerate(self.slots)]

    def jump(self, target: int) -> None:
        """End the present block."""
        values = [*self._live(target), self.fields]
        if target in self.loops:
            return self._repeat(target, values)
        self.pending.setdefault(target, []).append((self.block, values))

    # Exceptions

    def leave_if(self, bit: str, status: int | str) -> None:
        if self.routine.steps[self.index].handler is None:
            return super().leave_if(bit, status)
        self.block, onward = self.fork(bit)
        with suppress(Dead):
            self.leave(status)
        self.block = onward

    def leave(self, status: int | str) -> NoReturn:
        handler = self.routine.steps[self.index].handler
        if handler is None or (isinstance(status, int) and not status & EXCEPTION_BITS):
            super().leave(status)
        unknown = self.let(f"icmp eq i64 {self.let(f'and i64 {status}, {EXCEPTION_BITS}')}, 0")
        super().leave_if(unknown, status)
        if self.earlier_fields is not NOTHING and self.fields_at_risk:  # A failed call loses them.
            super().leave(FAILURE_UNIT)
        fields, self.fields = self.fields, self.earlier_fields
        slots, kept = self.slots, len(self.routine.names) + handler.depth
        exception = Value(RAISED, [str(status)])
        self.slots = [*slots[:kept], *[NOTHING] * handler.padded, exception]
        self.jump(handler.target)
        self.slots, self.fields = slots, fields
        raise Dead

    # Loops

    def _enter_loop(self, index: int) -> None:
        values, before = [*self.slots, self.fields], self.block
        if index not in self.unit.loops:
            steps = self.routine.steps[index : self.routine.loops[index]]
            stored = {step.argument for step in steps if step.name == "store_fast"}
            if steps and steps[0].name == "for_iter":
                stored.add(len(self.slots) - ITERATOR_SLOTS)
            self.unit.loops[index] = dict.fromkeys(sorted(stored), NEVER)
        varying, inputs = self.unit.loops[index], {}
        for slot, typ in varying.items():
            varying[slot] = typ = join(typ, values[slot].type)
            inputs[slot] = [self.inputs(before, values[slot], typ)]
            values[slot] = Value(typ, [self.name() for _ in typ.words])
        self.block = self.new_block()
        before.append(f"br label %{self.block[0]}")
        self.loops[index] = Loop(self.block, values, inputs)
        *self.slots, self.fields = values

    def _repeat(self, index: int, values: list[Value]) -> None:
        loop, varying = self.loops[index], self.unit.loops[index]
        if self.is_stand_in or not self.is_ours:  # rtedu's own loops end, so they need not poll.
            stop = self.load(self.heap.layout(Shape(Paused, ())), "%context", STOP, INVARIANT)
            flag = self.let(f"load volatile i8, ptr {stop.part}{memory.region(self, 'stop')}")
            self.fail_if(self.let(f"icmp ne i8 {flag}, 0"))
        for slot, (old, new) in enumerate(zip(loop.values, values, strict=True)):
            if slot in loop.inputs and join(old.type, new.type) is old.type:
                loop.inputs[slot].append(self.inputs(self.block, new, old.type))
            elif new is not old and (new.type is not old.type or old.parts):
                varying[slot] = join(join(old.type, new.type), varying.get(slot, NEVER))
                self.unit.stale = True
        self.do(f"br label %{loop.start[0]}")

    # Generators

    def pause(self, item: Value | None) -> None:
        """Keep all that is live in the generator's frame, and give `item` or the generator."""
        if item is None:
            if not self.code.co_flags & inspect.CO_GENERATOR:
                self.fail(Cause.STATEMENT, "async")
            if any(map(self.routine.handles_closing, self.routine.pauses)):
                self.fail(Cause.STATEMENT, "try")
            frame = self.heap.layout(Shape(Paused, (self.unit.name,), self.unit.source))
            self.generator = memory.new_object(self, frame)
        live = self._live(self.index + 1)
        memory.set_field(self, self.generator, self.index, record(indexed(Paused, len(live)), live))
        memory.set_field(self, self.generator, "at", whole(self.index))
        self.give(self.generator if item is None else tuple_of(item, self.generator))

    def _resume(self, generator: Value) -> None:
        self.generator = generator

        def carry_on(index: int) -> Value:
            self.slots = [*memory.get_field(self, generator, index).fields, NOTHING]
            self.jump(index + 1)
            raise Dead

        cases = {index: (lambda index=index: carry_on(index)) for index in self.routine.pauses}
        at = self.convert(memory.get_field(self, generator, "at"), INT).part
        memory.set_field(self, generator, "at", whole(-1))  # unless it pauses again
        self.give(self.switch(at, dict(cases), lambda: NOTHING))

    # Returning

    def give(self, result: Value) -> None:
        if self.fields is not NOTHING:
            result = tuple_of(result, self.fields)
        self.returns.append((self.block, [result]))
        raise Dead

    def _finish(self) -> None:
        unit = self.unit
        for loop in self.loops.values():
            for slot, inputs in loop.inputs.items():
                value = loop.values[slot]
                for name, scalar, *each in zip(value.parts, value.type.words, *inputs, strict=True):
                    loop.start.insert(1, f"{name} = phi {scalar} {', '.join(each)}")
        if self.returns:
            [result] = self.merge(self.returns)
            unit.result.widen(result.type)
            self.store(self.convert(result, unit.result.type), "%result", 0)
            self.do("ret i64 0")
        if self.failed:
            status = f"%status = phi i64 {', '.join(self.failed)}"
            self.blocks.append(["failed", status, "ret i64 %status"])
        unit.lines = [line for label, *lines in self.blocks for line in (f"{label}:", *lines)]
