"""Watch a tracer run, and note each ray that it passes to a function.

Python's profile hook reports every call and return, so the tracer needs no change. Debuggers and
coverage tools use the other hook, `sys.settrace`, and carry on undisturbed.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, NamedTuple

from rtedu import vector
from rtedu.engine.settings import as_color
from rtedu.geometry import Hit, Ray
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3, length, normalize

MAX_RAYS = 500

_INTERSECT, _DRAW = Scene.intersect.__code__, Rng.random.__code__
_RAY_METHODS = {getattr(method, "__code__", None) for method in vars(Ray).values()}


@dataclass(eq=False)
class TracedRay:
    """One ray of a sample, and what became of it."""

    ray: Ray
    number: int  # rays count from 0, in the order of their tracing
    kind: str = "camera"  # or reflected, refracted, scattered, shadow, NaN
    depth: int = 0  # how many rays lie between it and the eye
    hit: Hit | None = None
    intersected: bool = False  # if not, `hit` is what scene.intersect would have found
    color: Vec3 | None = None  # what the call that was given this ray returned
    parent: "TracedRay | None" = field(default=None, repr=False)
    children: list["TracedRay"] = field(default_factory=list, repr=False)


class _Call(NamedTuple):
    """A call that was given a ray and has not yet returned."""

    frame: FrameType
    traced: TracedRay
    first: bool  # whether no earlier call had this ray


def _same_line(a: Ray, b: Ray) -> bool:
    return a.origin == b.origin and length(normalize(a.direction) - normalize(b.direction)) < 1e-12


class Recorder:
    """Gathers `rays`. The `parent` of each is, for now, the ray of the call that made it."""

    def __init__(self, scene: Scene, camera_ray: Ray) -> None:
        self.scene = scene  # the one that the camera ray was tested against
        self.rays = [TracedRay(camera_ray, 0)]
        self.random = False  # whether the tracer drew from its rng
        self.overflowed = False
        self._by_id = {id(camera_ray): self.rays[0]}
        self._calls: list[_Call] = []
        self._tracer: CodeType | None = None
        self._colored_by: dict[TracedRay, CodeType] = {}
        self._intersecting = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        profiler: Any = sys.getprofile()
        debugger = sys.gettrace()
        sys.setprofile(self._notice)
        try:
            yield
        except (RecursionError, TimeoutError):
            sys.settrace(debugger)  # Python drops a hook if one of these strikes inside it
            raise
        finally:
            sys.setprofile(profiler if callable(profiler) else None)
            if hasattr(profiler, "enable"):  # cProfile
                profiler.enable()

    def _notice(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "call":
            if not self._intersecting and frame.f_globals is not vars(vector):
                self._enter(frame)
        elif event == "return" and self._calls and self._calls[-1].frame is frame:
            self._leave(self._calls.pop(), value)

    def _enter(self, frame: FrameType) -> None:
        code = frame.f_code
        self.random |= code is _DRAW
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        arguments = [frame.f_locals.get(name) for name in names]
        rays = [argument for argument in arguments if isinstance(argument, Ray)]
        if not rays or code in _RAY_METHODS:
            return
        self._tracer = self._tracer or code
        self._intersecting = code is _INTERSECT
        ray = next((ray for ray in rays if id(ray) not in self._by_id), rays[0])
        caller = self._calls[-1].traced if self._calls else self.rays[0]
        known = self._by_id.get(id(ray)) or (caller if _same_line(ray, caller.ray) else None)
        if known is not None and not self._traces_again(code, known):
            self._calls.append(_Call(frame, known, first=False))
        elif len(self.rays) < MAX_RAYS:
            self._by_id[id(ray)] = traced = TracedRay(ray, len(self.rays), parent=caller)
            self.rays.append(traced)
            self._calls.append(_Call(frame, traced, first=True))
        else:
            self.overflowed = True
            sys.setprofile(None)

    def _traces_again(self, code: CodeType, traced: TracedRay) -> bool:
        """Whether a function is given a ray that it is busy with, or has found a colour for."""
        busy = any(call.traced is traced and call.frame.f_code is code for call in self._calls)
        return busy or self._colored_by.get(traced) is code

    def _leave(self, call: _Call, value: Any) -> None:
        code, traced = call.frame.f_code, call.traced
        if code is _INTERSECT:
            self._intersecting = False
            traced.hit, traced.intersected = value, True
            if traced.number == 0:
                self.scene = call.frame.f_locals["self"]
        # A helper's lone number is a distance or a verdict. Only the tracer's is a grey.
        elif code is self._tracer or (call.first and hasattr(value, "__len__")):
            with suppress(TypeError):
                traced.color = as_color(value, self._notice)
                self._colored_by[traced] = code
