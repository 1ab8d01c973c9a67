"""Notice that a cell has changed the code or the data that a picture was made from."""

import copy
import dataclasses
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from numbers import Number
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython

from rtedu.geometry import Material, Quad, Sphere
from rtedu.knob import Knob
from rtedu.scene import Scene
from rtedu.shape import Shape
from rtedu.usercode.ownership import fields, is_learners
from rtedu.usercode.reach import look_up, mentions

MOST_VALUES = 100_000  # that are compared before and after a cell

Successors = Mapping[int, Any]  # the id of an old definition -> what has taken its place


def _is_plain(shape: Any) -> bool:
    """Whether this is a shape with nothing of the learner's in it. A scene may have very many."""
    return (
        type(shape) in (Sphere, Quad) and type(shape.material) is Material and shape.texture is None
    )


def _parts(value: Any) -> Iterator[Any]:
    """What `value` holds or reads. The library's objects do not change, except for a Knob."""
    if isinstance(value, FunctionType):
        yield getattr(value, "__wrapped__", None)
        if is_learners(value):
            yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
            for (name, *attributes), _ in mentions(value.__code__):
                with suppress(NameError, AttributeError):
                    named = look_up(value, name)
                    while attributes and isinstance(named, ModuleType):
                        named = getattr(named, attributes.pop(0))
                    yield named
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, property | staticmethod | classmethod):
        yield value.fget if isinstance(value, property) else value.__func__
    elif isinstance(value, Knob):
        yield value.value
    elif isinstance(value, type):
        yield from (*value.__bases__, *vars(value).values()) if is_learners(value) else ()
    else:
        if isinstance(value, list | tuple | set | deque | dict):
            yield from value.values() if isinstance(value, dict) else value
        elif isinstance(value, SimpleNamespace):
            yield from vars(value).values()
        elif isinstance(value, Scene):
            yield from (shape for shape in value.shapes if not _is_plain(shape))
        elif isinstance(value, Shape):
            yield from (value.material, value.texture)
        elif hasattr(type(value), "cache_info"):
            yield value.__wrapped__
        if is_learners(type(value)):
            yield from (type(value), *fields(value).values())


def fingerprint(root: Any) -> tuple[list[Any], list[Any]]:
    """A list that changes if anything that `root` reaches does, and the values that it is of.

    It tells objects apart by their ids, so keep the values for as long as the list.
    """
    marks: list[Any] = []
    seen: dict[int, Any] = {}
    waiting = [root]
    for value in waiting:  # breadth first, so that a long list cannot hide a helper
        if isinstance(value, Number | str | None):
            marks.append(value if value == value else "nan")
        elif isinstance(value, np.ndarray):
            marks.append((value.shape, zlib.crc32(np.ascontiguousarray(value).tobytes())))
        else:
            marks.append(id(value))
            if id(value) not in seen and len(waiting) < MOST_VALUES:
                seen[id(value)] = value
                waiting += _parts(value)
    return marks, waiting


def _kind(value: Any) -> str:
    """The name of the function or the class that does the work when `value` is called."""
    while isinstance(value, partial):
        value = value.func
    named = isinstance(value, FunctionType | MethodType | type)
    return (value if named else type(value)).__qualname__


def definitions(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """What a tracer or a scene may be made of: all that can be called, or has methods."""
    return {
        name: value
        for name, value in list(namespace.items())
        if not name.startswith("_") and (callable(value) or is_learners(type(value)))
    }


def successors(before: Mapping[str, Any], after: Mapping[str, Any]) -> Successors:
    """A name that merely passes from one tracer to another, as `tracer` may, redefines neither."""
    return {
        id(old): new
        for name, old in before.items()
        if (new := after.get(name, old)) is not old
        and (
            _kind(old) in (_kind(new), name)
            or (_kind(new) == name and isinstance(old, FunctionType) and is_learners(old))
        )
    }


def renewed(value: Any, new: Successors, done: dict[int, Any] | None = None) -> Any:
    """`value` with its successors in place. Objects of a redefined class become copies in the new.

    Whatever is not affected stays the very same object, and nothing is changed in place.
    """
    done = {} if done is None else done
    if id(value) in new:
        return new[id(value)]
    if id(value) not in done:
        done[id(value)] = value  # which ends a walk that comes back to it
        done[id(value)] = _rebuilt(value, partial(renewed, new=new, done=done))
    return done[id(value)]


def _rebuilt(value: Any, renew: Callable[[Any], Any]) -> Any:
    kind = type(value)
    if kind is MethodType:
        owner = renew(value.__self__)
        return value if owner is value.__self__ else getattr(owner, value.__name__)
    if kind is FunctionType:
        return _rebound(value, renew) if is_learners(value) else value
    parts: Mapping[Any, Any]
    if kind is partial:
        parts = {"func": value.func, "args": value.args, "keywords": value.keywords}
    elif kind is dict or isinstance(value, list | tuple):
        parts = value if kind is dict else dict(enumerate(value))
    elif is_learners(kind) and not isinstance(value, type):
        parts = fields(value)
    elif dataclasses.is_dataclass(kind) and not _is_plain(value):
        parts = {f.name: getattr(value, f.name) for f in dataclasses.fields(kind) if f.init}
    else:
        return value
    fresh, successor = {key: renew(part) for key, part in parts.items()}, renew(kind)
    if successor is kind and all(fresh[key] is part for key, part in parts.items()):
        return value
    if kind is partial:
        return partial(fresh["func"], *fresh["args"], **fresh["keywords"])
    if kind is dict:
        return fresh
    if isinstance(value, list | tuple):
        return getattr(successor, "_make", successor)(fresh.values())
    if not is_learners(kind):
        return dataclasses.replace(value, **fresh)
    made = copy.copy(value) if successor is kind else object.__new__(successor)
    for name, part in fresh.items():
        object.__setattr__(made, name, part)
    return made


def _rebound(function: FunctionType, renew: Callable[[Any], Any]) -> FunctionType:
    """A function holds what it wraps in its closure, as `dimmed(tracer)` does, or in a default."""
    cells, changed = list(function.__closure__ or ()), False
    for place, cell in enumerate(cells):
        with suppress(ValueError):  # it is empty
            if (fresh := renew(cell.cell_contents)) is not cell.cell_contents:
                cells[place], changed = CellType(fresh), True
    defaults, keywords = renew(function.__defaults__), renew(function.__kwdefaults__)
    if not changed and defaults is function.__defaults__ and keywords is function.__kwdefaults__:
        return function
    made = FunctionType(function.__code__, function.__globals__, None, defaults, tuple(cells))
    made.__kwdefaults__, made.__dict__ = keywords, renew(function.__dict__)
    return made


class Follower:
    """After each cell that changes what `watched()` reaches, calls `update` with its new form.

    Outside IPython there are no cells, and it does nothing.
    """

    def __init__(self, watched: Callable[[], Any], update: Callable[[Any], Any]) -> None:
        self._watched, self._update = watched, update
        shell: Any = get_ipython()
        self._shell = shell
        self._before: tuple[Any, ...] | None = None
        self._hooks = {"pre_run_cell": self._look, "post_run_cell": self._compare}
        for event, hook in self._hooks.items() if self._shell else ():
            self._shell.events.register(event, hook)

    def _look(self, info: Any = None) -> None:
        watched = self._watched()
        marks, values = fingerprint(watched)
        # The notebook's names, and those of any module of the learner's, which may be reloaded.
        own = (v for v in values if isinstance(v, FunctionType) and is_learners(v))
        spaces = {
            id(names): names for names in (self._shell.user_ns, *(f.__globals__ for f in own))
        }
        self._before = watched, marks, values, [(s, definitions(s)) for s in spaces.values()]

    def _compare(self, result: Any = None) -> None:
        if self._before is None:  # the cell that made the picture
            return
        (watched, marks, _, spaces), self._before = self._before, None
        new: dict[int, Any] = {}
        for names, before in spaces:
            new |= successors(before, definitions(names))
        # An object that does not fit its new class stays as it was, as it does in Python.
        with suppress(TypeError, ValueError, AttributeError, RecursionError):
            watched = renewed(watched, new) if new else watched
        if fingerprint(watched)[0] != marks:
            self._update(watched)

    def stop(self) -> None:
        while self._shell and self._hooks:
            self._shell.events.unregister(*self._hooks.popitem())
        self._before = None
