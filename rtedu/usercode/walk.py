"""The one walk over all that a learner's functions and objects hold and read."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from rtedu.usercode.ownership import fields, is_learners
from rtedu.usercode.reach import look_up, mentions

Parts = Iterable[tuple[Hashable, Any]]  # each with a label, such as its attribute or its index

_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    partial: ("func", "args", "keywords"),
    property: ("fget", "fset"),
    cached_property: ("func",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
}


class Global(NamedTuple):
    """The label of a global, or of something in a module that a global names."""

    namespace: int  # its id
    path: tuple[str, ...]


def held(thing: Any) -> Parts:
    """What is directly inside `thing`. The libraries' classes and their objects stay closed."""
    if isinstance(thing, FunctionType):
        yield from zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True)
        yield from (("__defaults__", thing.__defaults__), ("__kwdefaults__", thing.__kwdefaults__))
        yield from vars(thing).items()
    elif isinstance(thing, CellType):
        with suppress(ValueError):  # its variable has no value yet
            yield "cell_contents", thing.cell_contents
    elif isinstance(thing, type):
        if is_learners(thing):
            yield from (*enumerate(thing.__bases__), *vars(thing).items())
    else:
        if isinstance(thing, dict):
            yield from thing.items()
        elif isinstance(thing, list | tuple | set | frozenset | deque):
            yield from enumerate(thing)
        for kind, names in _ATTRIBUTES.items():
            if isinstance(thing, kind):
                yield from ((name, getattr(thing, name)) for name in names)
        if isinstance(thing, SimpleNamespace) or is_learners(type(thing)):
            yield from (("__class__", type(thing)), *fields(thing).items())
        elif callable(thing) and "__wrapped__" in getattr(thing, "__dict__", ()):  # as by a cache
            yield "__wrapped__", thing.__wrapped__


def read(thing: Any) -> Parts:
    """The globals that a function of the learner's names, as they are now."""
    if not (isinstance(thing, FunctionType) and is_learners(thing)):
        return
    for path, _ in mentions(thing.__code__):
        with suppress(NameError, AttributeError):
            value, steps = look_up(thing, path[0]), 1
            while path[steps:] and isinstance(value, ModuleType):
                value, steps = getattr(value, path[steps]), steps + 1
            is_global = path[0] not in thing.__code__.co_freevars
            if is_global or steps > 1:
                yield Global(id(thing.__globals__), path[:steps]), value


def walk(root: Any, parts: Callable[[Any], Parts]) -> Iterator[tuple[Hashable, Any, Any]]:
    """The route, the holder and the value of `root` and of all parts, breadth first.

    A value is given once for each place that it is in, and is looked into once. Its route is made
    of the labels since the last global, and so is the same after a cell has made it again.
    """
    seen: dict[int, Any] = {}
    waiting: deque[tuple[Hashable, Any]] = deque([(None, root)])
    yield None, None, root
    while waiting:
        route, thing = waiting.popleft()
        if id(thing) not in seen:
            seen[id(thing)] = thing
            for label, part in parts(thing):
                onward = label if isinstance(label, Global) else (route, label)
                yield onward, thing, part
                if not isinstance(part, int | float | str | None):
                    waiting.append((onward, part))
