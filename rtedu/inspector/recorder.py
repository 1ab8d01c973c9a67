"""Watch a tracer run, and note each ray that it passes to a function.

Python's profile hook reports every call and return, so the tracer needs no change. Debuggers and
coverage tools use the other hook, `sys.settrace`, and carry on undisturbed.
"""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from numbers import Real
from types import CodeType, FrameType
from typing import Any, NamedTuple

from rtedu import geometry, vector
from rtedu.engine.bvh.hierarchy import Hierarchy
from rtedu.engine.errors import is_library
from rtedu.fog import Fog
from rtedu.geometry import Hit, Ray
from rtedu.inspector import foreign
from rtedu.inspector.foreign import Finding
from rtedu.rendering.settings import as_color
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.shape import Shape
from rtedu.vector import Vec3, length, normalize

MAX_RAYS = 500

_DRAW, _AT = Rng.random.__code__, Ray.at.__code__
_BLOCKED, _COLLIDE = Scene.blocked.__code__, Fog.collide.__code__


@dataclass(eq=False)
class TracedRay:
    """One ray of a sample, and what became of it."""

    ray: Ray
    number: int  # rays count from 0, in the order of their tracing
    kind: str = "camera"  # or reflected, refracted, scattered, shadow, NaN
    depth: int = 0  # how many rays lie between it and the eye
    hit: Hit | None = None
    intersected: bool = False  # whether it was passed to scene.intersect or scene.blocked
    color: Vec3 | None = None  # what the call that was given this ray returned
    parent: "TracedRay | None" = field(default=None, repr=False)
    children: list["TracedRay"] = field(default_factory=list, repr=False)
    tested: bool = False  # if not, `hit` is what scene.intersect would have found
    limit: float | None = None  # how far scene.blocked looked along it
    # Surfaces that other calls than the scene's found on it, and points that the tracer asked for.
    findings: list[Finding] = field(default_factory=list, repr=False)
    points: list[Vec3] = field(default_factory=list, repr=False)


class _Call(NamedTuple):
    """A call that was given a ray and has not yet returned."""

    frame: FrameType
    traced: TracedRay
    first: bool  # whether no earlier call had this ray
    ray: Ray  # as it was given, with the length that its t is measured in
    arguments: list[Any]
    sealed: bool  # whether it is a search for a hit, whose own calls are of no interest
    counts: tuple[int, int]  # of rays, and of this ray's findings, when it began


def _same_line(a: Ray, b: Ray) -> bool:
    return a.origin == b.origin and length(normalize(a.direction) - normalize(b.direction)) < 1e-12


class Recorder:
    """Gathers `rays`. The `parent` of each is, for now, the ray of the call that made it."""

    def __init__(self, scene: Scene, camera_ray: Ray) -> None:
        self.scene = scene  # the one that the camera ray was tested against
        self.rays = [TracedRay(camera_ray, 0)]
        self.random = False  # whether the tracer drew from its rng
        self.overflowed = False
        self.own_tests = False  # whether it tested a ray against anything by itself
        self._by_id: dict[int, tuple[Any, TracedRay]] = {id(camera_ray): (camera_ray, self.rays[0])}
        self._calls: list[_Call] = []
        self._tracer: CodeType | None = None
        self._colored_by: dict[TracedRay, CodeType] = {}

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
            if not (self._calls and self._calls[-1].sealed) and frame.f_globals is not vars(vector):
                self._enter(frame)
        elif event == "return" and self._calls and self._calls[-1].frame is frame:
            self._leave(self._calls.pop(), value)

    def _enter(self, frame: FrameType) -> None:
        code = frame.f_code
        self.random |= code is _DRAW
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        arguments = [frame.f_locals.get(name) for name in names]
        if arguments and code.co_name in ("__init__", "__post_init__"):
            return
        given = [(value, ray) for value in arguments if (ray := foreign.as_ray(value))]
        if not given:
            return
        if names[0] == "self" and given[0][0] is arguments[0]:  # one of a ray's own methods
            if code is _AT:
                self._note_point(frame, given[0][1], arguments[1])
            return
        self._tracer = self._tracer or code
        value, ray = next((pair for pair in given if not self._known(*pair)), given[0])
        caller = self._calls[-1].traced if self._calls else self.rays[0]
        known = self._known(value, ray) or (caller if _same_line(ray, caller.ray) else None)
        owner = arguments[0]
        sealed = isinstance(owner, Shape | Fog | Hierarchy) and names[0] == "self"
        sealed |= isinstance(owner, Scene) and names[0] == "self" and is_library(code.co_filename)
        if known is not None and not self._traces_again(code, known):
            counts = len(self.rays), len(known.findings)
            self._calls.append(_Call(frame, known, False, ray, arguments, sealed, counts))
        elif len(self.rays) < MAX_RAYS:
            traced = TracedRay(ray, len(self.rays), parent=caller)
            self._by_id[id(value)] = value, traced
            self.rays.append(traced)
            counts = len(self.rays), 0
            self._calls.append(_Call(frame, traced, True, ray, arguments, sealed, counts))
        else:
            self.overflowed = True
            sys.setprofile(None)

    def _known(self, value: Any, ray: Ray) -> TracedRay | None:
        """The ray that `value` has been seen as, unless it has been changed since."""
        _, traced = self._by_id.get(id(value), (None, None))
        return traced if traced and (value is ray or traced.ray == ray) else None

    def _note_point(self, frame: FrameType, ray: Ray, t: Any) -> None:
        traced, asker = self._known(ray, ray), frame.f_back
        if traced and asker and not is_library(asker.f_code.co_filename) and isinstance(t, Real):
            if not foreign.is_miss(t) and (point := ray.at(float(t))) not in traced.points:
                traced.points.append(point)

    def _traces_again(self, code: CodeType, traced: TracedRay) -> bool:
        """Whether a function is given a ray that it is busy with, or has found a colour for."""
        if foreign.is_test(code):  # a tree of shapes hands one ray down from level to level
            return False
        busy = any(call.traced is traced and call.frame.f_code is code for call in self._calls)
        return busy or self._colored_by.get(traced) is code

    def _leave(self, call: _Call, value: Any) -> None:
        code, traced = call.frame.f_code, call.traced
        owner = call.arguments[0]
        if code is _BLOCKED:
            traced.intersected, traced.limit = True, call.arguments[2]
        elif code is _COLLIDE:
            traced.hit = value
        elif code.co_name == "intersect" and isinstance(owner, Scene):
            traced.hit, traced.intersected = value if isinstance(value, Hit) else None, True
            if traced.number == 0:
                self.scene = owner
        elif code is not self._tracer and self._was_test(call, value):
            return
        # A helper's lone number is a distance or a verdict. Only the tracer's is a grey.
        elif code is self._tracer or (call.first and not isinstance(value, Real | None)):
            with suppress(TypeError, LookupError):
                traced.color = as_color(value, self._notice)
                self._colored_by[traced] = code

    def _was_test(self, call: _Call, value: Any) -> bool:
        """If the call looked for a surface, keep its result in place of those of its own calls."""
        code, traced = call.frame.f_code, call.traced
        if isinstance(call.arguments[0], Fog | Hierarchy):
            return True
        found = foreign.finding(code, call.arguments, value, call.ray)
        if found is None and not (foreign.is_test(code) and foreign.is_miss(value)):
            return False
        self.own_tests = True
        ray_count, finding_count = call.counts
        inner = traced.findings[finding_count:]
        del traced.findings[finding_count:]
        traced.points.clear()
        if not any(other.intersected or other.color for other in self.rays[ray_count:]):
            del self.rays[ray_count:]  # the same ray, moved into the space of some shape
        if found is not None:
            # The shape names the surface better than the list that holds it, or the library's test.
            same = (f.name for f in inner if math.dist(f.position, found.position) < 1e-9)
            name = next((name for name in same if name not in geometry.__all__), found.name)
            traced.findings.append(found._replace(name=name))
        return True
