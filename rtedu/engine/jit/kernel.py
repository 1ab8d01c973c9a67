"""The compiled loop over pixels and samples, and the call into it from Python."""

import ctypes
import math
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, errors
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from rtedu.engine.jit import guards, pipeline
from rtedu.engine.jit.functions import Uncompilable, Unit, freeze
from rtedu.engine.jit.library import new_rng
from rtedu.engine.jit.memory import Pinned
from rtedu.engine.jit.snapshot import own_function
from rtedu.engine.jit.structs import (
    FLOAT,
    INT,
    RAY,
    RNG,
    SCENE,
    VEC3,
    VIEWPORT,
    Record,
    is_vector_like,
)
from rtedu.engine.settings import Outcome, RenderSettings, camera_ray

SHOT = Record(
    RenderSettings, scene=SCENE, viewport=VIEWPORT, width=INT, seed=INT, jitter=INT, sobol=INT
)
_ENTRY = VEC3(SCENE, RAY, RNG, types.voidptr)


@intrinsic
def _as_color(context: Any, value: Any) -> Any:
    if not is_vector_like(value.type if isinstance(value, types.Optional) else value):
        raise errors.TypingError("not a colour")
    return VEC3(VEC3), lambda context, builder, signature, args: args[0]


def _entry(scene: Any, ray: Any, rng: Any, tracer: Any) -> Any:
    return _as_color(tracer(scene, ray, rng))


@intrinsic
def _call_entry(context: Any, address: Any, scene: Any, ray: Any, rng: Any) -> Any:
    """Call a compiled `_entry`. Returns whether it ran to its end, and the colour."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = pipeline.function_type(context, VEC3, _ENTRY.args).as_pointer()
        pointer, values = builder.inttoptr(args[0], kind), [*args[1:], context.get_dummy_value()]
        status, color = pipeline.call(context, builder, pointer, _ENTRY, values)
        nan_ray = builder.icmp_signed("==", status.code, status.code.type(guards.NAN_RAY))
        color = builder.select(nan_ray, color.type([math.nan] * 3), color)
        return cgutils.make_anonymous_struct(builder, [builder.or_(status.is_ok, nan_ray), color])

    return types.Tuple([types.boolean, VEC3])(INT, SCENE, RAY, RNG), emit


def _expose(
    settings: Any, entry: int, first: int, last: int, start: int, stop: int, total: Any, report: Any
) -> None:
    """Add samples start to stop of pixels first to last into `total`.

    `report` takes the count of samples that are not finite, the pixel and the sample of the first
    of them, and the pixel and the sample at which the tracer failed.
    """
    for pixel in range(first, last):
        y, x = divmod(pixel, settings.width)
        for sample in range(start, stop):
            rng = new_rng(settings.seed, pixel, sample, settings.sobol)
            ray = camera_ray(settings.viewport, x, y, settings.jitter, rng)
            finished, color = _call_entry(entry, settings.scene, ray, rng)
            if not finished:
                report[3], report[4] = pixel, sample
                return
            if not math.isfinite(color.x + color.y + color.z):
                if report[0] == 0:
                    report[1], report[2] = pixel, sample
                report[0] += 1
            total[3 * pixel] += color.x
            total[3 * pixel + 1] += color.y
            total[3 * pixel + 2] += color.z


@cache
def _address(unit: Unit) -> int:
    return pipeline.link(unit)


@cache
def _loop() -> Any:
    """`_expose` as a C function, which releases the interpreter's lock while it runs."""
    args = SHOT, *[INT] * 5, types.CPointer(FLOAT), types.CPointer(INT)
    word, pointer = ctypes.c_int64, ctypes.c_void_p
    # Numba's convention puts places for the result and for an exception first.
    kind = ctypes.CFUNCTYPE(
        ctypes.c_int, *[pointer] * 3, *[word] * 5, *[pointer] * 2, word, pointer
    )
    return kind(_address(freeze(_expose).unit(args)))


@cache
def _compile(tracer: Any) -> int | Uncompilable:
    try:
        return _address(freeze(_entry).unit((SCENE, RAY, RNG, tracer)))
    except Uncompilable as error:
        if error.function is _entry:  # the wrong parameters, or what it returns is no colour
            return Uncompilable(tracer.source, tracer.source.__code__.co_firstlineno)
        return error


class Kernel:
    """A settings's tracer, compiled as it is now. Raises Uncompilable if Numba cannot do that."""

    def __init__(self, settings: RenderSettings) -> None:
        function = own_function(settings.tracer)
        if function is None:
            raise Uncompilable(settings.tracer, None)
        with global_compiler_lock:
            entry = _compile(freeze(function))
            if isinstance(entry, Uncompilable):  # perhaps at a line like range(knob.value)
                entry = _compile(freeze(function, whole_knobs=True))
            if isinstance(entry, Uncompilable):
                raise entry.with_traceback(None)
            self._entry, self._loop = entry, _loop()
        self._settings = Pinned(SHOT, settings)

    def run(self, pixels: range, samples: range, total: np.ndarray, stop: np.ndarray) -> Outcome:
        """Add these samples of these pixels into `total`, unless the byte `stop` is set."""
        report, spare = np.array([0, -1, -1, -1, -1], np.int64), np.zeros(2, np.int64)
        self._loop(
            spare[:1].ctypes.data, spare[1:].ctypes.data,
            self._settings.address, self._entry, pixels.start, pixels.stop,
            samples.start, samples.stop,
            total.ctypes.data, report.ctypes.data,
            0, stop.ctypes.data,
        )  # fmt: skip
        count, *places = report.tolist()
        first, failed = (tuple(p) if p[0] >= 0 else None for p in (places[:2], places[2:]))
        return Outcome(count, first, failed)
