"""Find or compile the program for a picture, and run it on pixels.

The imports that seem unused register the compiled forms of what those modules cover.
"""

import ctypes
import random
import sys
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from rtedu.compiler.backend import linker, stacks
from rtedu.compiler.backend.machine import MachineCode, machine_code
from rtedu.compiler.fallback import Cause, Failure, Misfit, NeedsIdentity, Outcome, Uncompilable
from rtedu.compiler.ir.builder import Builder, intrinsic
from rtedu.compiler.ir.program import FAILURE_UNIT, MOST_SCRATCH, Program
from rtedu.compiler.library import containers, iterators, lists, randomness, standard  # noqa: F401
from rtedu.compiler.library.bvh import leaves, traversal  # noqa: F401
from rtedu.compiler.library.ndarray import indexing, linear, numerical  # noqa: F401
from rtedu.compiler.objects import attributes, operators, scratch  # noqa: F401
from rtedu.compiler.objects.steps import translate
from rtedu.compiler.types.heap import EXAMPLES
from rtedu.compiler.types.lattice import FLOAT, INT, Record, Source
from rtedu.compiler.types.snapshot import Snapshot
from rtedu.compiler.types.values import Value, indexed
from rtedu.geometry import Sphere
from rtedu.knob import Knob
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

_SAMPLE_BITS = 32
SMALLEST_ARENA, LARGEST_ARENA = 2**18, 2**28  # bytes for each thread, which Windows charges in full
DEEPEST = 4000  # nested calls
KEPT, RECENT = 24, 4  # how many programs are kept, and how many keep their copy of the scene

EXAMPLES[Knob, "_value"] = [0, 0.5]
EXAMPLES[Scene, "lights"] = [(0,)]
EXAMPLES[Scene, "spheres"] = [(Sphere((0, 0, 0), 1),)]  # type: ignore[arg-type]


class Picture(Protocol):
    """What is compiled: the way to take one sample of a picture."""

    @property
    def tracer(self) -> Any: ...

    @property
    def width(self) -> int: ...

    def trace(self, x: int, y: int, sample: int) -> Vec3: ...


_lock = threading.Lock()
_picture: list[Picture] = []  # the one that is being compiled or copied, under the lock


@dataclass(eq=False)
class Compiled:
    key: Hashable
    program: Program
    code: MachineCode
    change: Failure = Failure(Cause.CHANGE)  # the last change that was made scratch space
    trusted: bool = False  # whether some of its samples have been compared with the interpreter's


_kept: list[Compiled] = []  # the one that was used last comes first


@intrinsic
def _settings(ir: Builder) -> Value:
    return ir.outside("settings", lambda: _picture[0])


def _sample(x: int, y: int, sample: int) -> tuple[float, float, float]:
    scratch.begin()
    color = (settings := _settings()).trace(x, y, sample)
    scratch.end(((y * settings.width + x) << _SAMPLE_BITS) + sample)
    return float(color.x), float(color.y), float(color.z)


def _key(tracer: Any) -> Any:
    """A key that is equal for all the tracers that one program might serve."""
    function = getattr(tracer, "func", tracer)
    return getattr(function, "__code__", type(function))


def _compile(key: Hashable, varying: set[Hashable], marks: set[Any]) -> Compiled:
    while True:
        program = Program(translate, marks, varying)
        try:
            source, blame = Source(_sample.__code__, globals()), Failure(Cause.RAISES)
            root = program.unit(source, [Value(INT)] * 3, None, blame)
            # A program in which no sample can finish is still linked, to find where they stop.
            root.result.widen(Record(indexed(tuple, 3), FLOAT, FLOAT, FLOAT))
            units = program.reach_fixed_point(root)
            break
        except NeedsIdentity as need:
            if need.mark in marks:
                raise Uncompilable(Failure(Cause.TOO_VARIED)) from None
            marks.add(need.mark)
            if isinstance(need.mark, tuple) and need.mark[0] == "early":
                marks.add(need.mark[1])
    code = machine_code(linker.link(program, units))
    program.forget_instances()
    return Compiled(key, program, code)


def _find(settings: Picture, wanted: Hashable) -> tuple[Compiled, Snapshot]:
    key = _key(settings.tracer)
    varying: set[Hashable] = set()
    marks: set[Any] = {Rng} if wanted is None else {Rng, wanted}
    for compiled in [each for each in _kept if each.key == key]:
        marks |= {m for m in compiled.program.heap.marks if type(m) is tuple and m[0] == "scratch"}
        if wanted is not None:
            continue
        if changes := compiled.program.changes():
            # A number that changes between pictures, as time does, will most likely change again.
            numbers = {name for name, new in changes.items() if type(new) in (int, float)}
            varying |= numbers | compiled.program.varying
            continue
        with suppress(Misfit):
            snapshot = compiled.program.snapshot()
            _kept.remove(compiled)
            break
    else:
        compiled = _compile(key, varying, marks)
        compiled.change = next((each.change for each in _kept if each.key == key), compiled.change)
        try:
            snapshot = compiled.program.snapshot()
        except Misfit:  # something is another object each time that it is read
            raise Uncompilable(Failure(Cause.TOO_VARIED)) from None
    _kept[:] = [compiled, *_kept[: KEPT - 1]]
    for older in _kept[RECENT:]:
        older.program.lasting = None
    return compiled, snapshot


@contextmanager
def _compiling(settings: Picture) -> Iterator[None]:
    with _lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + 20_000)  # each call of the learner's takes some tens of ours
        _picture.append(settings)
        try:
            yield
        finally:
            _picture.clear()
            sys.setrecursionlimit(limit)


class Kernel:
    """A picture's tracer, compiled as it is now. Raises Uncompilable if that cannot be done."""

    def __init__(self, settings: Picture, scratch_mark: Hashable = None) -> None:
        with _compiling(settings):
            self.compiled, self._snapshot = _find(settings, scratch_mark)
        program = self.compiled.program
        self._failures = {status: failure for failure, status in program.failures.items()}
        self._code, self._width = self.compiled.code, settings.width
        self.unseeded, self.offers = program.unseeded, program.offers
        self._read, self._changed = 0, np.full(MOST_SCRATCH, -1)  # see `scratch`
        self._recording = threading.Lock()
        self._arenas: list[np.ndarray] = []  # those that no thread is using
        self._stack_bytes = stacks.SMALLEST
        self._stream = random.getrandbits(62) if self.unseeded else 0
        # The interpreter decides on what goes deeper, as it may or may not have room.
        self._deepest = min(sys.getrecursionlimit() - 100, DEEPEST)

    def run(self, pixels: range, samples: range, total: np.ndarray, stop: np.ndarray) -> Outcome:
        """Add these samples of these pixels into `total`, until the byte `stop` is set."""
        try:
            arena = self._arenas.pop()
        except IndexError:
            arena = np.empty(SMALLEST_ARENA, np.uint8)
        stream = (
            Rng(self._stream, pixels.start, samples.start)._bits() << 10 if self.unseeded else 0
        )
        words = [0, 0, stop.ctypes.data, self._deepest, 0, stream, 0, 0, 0]
        context = np.concatenate([words, [-1] * MOST_SCRATCH, self._snapshot.roots])
        report = (ctypes.c_int64 * 5)(pixels.start, samples.start)
        left: list[tuple[int, int, Failure]] = []
        finished = True
        while finished and report[0] < pixels.stop and not stop[0]:
            context[4], context[1] = arena.ctypes.data, arena.ctypes.data + arena.size
            size = self._stack_bytes
            room = size - stacks.RESERVED - self._code.frame_bytes
            run = partial(
                self._code.run, context.ctypes.data, report, total.ctypes.data,
                pixels.stop, samples.start, samples.stop, self._width, room,
            )  # fmt: skip
            status = stacks.call(run, size) if room > 0 else linker.OUT_OF_STACK
            if not status or stop[0]:
                break
            # A sample that runs out of stack or arena starts again with more, up to the limits.
            failure = self._failures.get(status // FAILURE_UNIT, Failure(Cause.MEMORY))
            if status == linker.OUT_OF_STACK:
                if size < stacks.LARGEST:
                    self._stack_bytes = max(self._stack_bytes, 2 * size)
                    continue
            elif failure.cause is Cause.MEMORY and arena.size < LARGEST_ARENA:
                arena = np.empty(4 * arena.size, np.uint8)
                continue
            left.append((report[0], report[1], failure))
            finished = failure.cause.is_local and len(left) <= 16 + len(pixels) * len(samples) // 4
            report[1] += 1
            if report[1] == samples.stop:
                report[0], report[1] = report[0] + 1, samples.start
        self._arenas.append(arena)
        if self.compiled.program.scratch and (clash := self._clash(context, bool(left))):
            left, finished = [*left, (pixels.start, samples.start, clash)][:1], False
        return Outcome(report[2], (report[3], report[4]) if report[2] else None, left, finished)

    def _clash(self, context: np.ndarray, any_left: bool) -> Failure | None:
        """The change, if a sample may have read what another left in the scratch space."""
        with self._recording:
            self._read |= int(context[scratch.READ])
            np.maximum(self._changed, context[scratch.CHANGED :][:MOST_SCRATCH], out=self._changed)
        changed = sum(1 << number for number in np.flatnonzero(self._changed >= 0).tolist())
        return self.compiled.change if any_left or self._read & changed else None

    def last_changes(self) -> list[tuple[int, int]]:
        """The samples that Python must take again, to leave the scratch space as it would have."""
        places = sorted(set(self._changed[self._changed >= 0].tolist()))
        return [divmod(place, 1 << _SAMPLE_BITS) for place in places]
