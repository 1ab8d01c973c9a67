"""All that some objects can read, as it is at one moment, to be put back for a while later."""

import dis
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from rtedu import Image, Knob, Vec3
from rtedu.engine.errors import is_library
from rtedu.usercode.ownership import fields, is_learners
from rtedu.usercode.walk import Parts, held, walk

MAX_OBJECTS, MAX_BYTES = 300_000, 50 * 10**6  # that are copied
_CONSTANT = int, float, str, bytes, type(None), Vec3
_STORES = {"STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "STORE_DEREF"}
_MUTATORS = {"add", "append", "extend", "insert", "setdefault", "update"}


class Variable(NamedTuple):
    """A global."""

    namespace: dict[str, Any]
    name: str


class Moment:
    """`is_whole` is False if there was too much to copy, or something that could not be."""

    def __init__(self, *roots: Any) -> None:
        self.images, self.is_whole = list[Image](), True  # the pictures among it all
        self.may_write = False  # whether any of its code looks as if it changes something
        self._saved: list[tuple[Any, Any]] = []  # each thing that can change, with what it held
        self._variables: dict[tuple[int, str], Variable] = {}
        self._objects = self._bytes = 0
        try:
            for _ in walk(roots, self._parts):
                if not self.is_whole:
                    break
        except Exception:  # an object of the student's may raise anything at being looked into
            self.is_whole = False

    def _parts(self, thing: Any) -> Parts:
        """The walk asks once about each thing, so this is also where it is saved."""
        self._objects += 1
        if isinstance(thing, np.ndarray) and thing.flags.writeable:
            self._bytes += thing.nbytes
        self.is_whole &= self._objects < MAX_OBJECTS and self._bytes < MAX_BYTES
        if not self.is_whole:
            return ()
        if _can_change(thing):
            self._saved.append((thing, _contents(thing)))
        return (pair for pair in self._inside(thing) if not isinstance(pair[1], _CONSTANT))

    def _inside(self, thing: Any) -> Parts:
        if isinstance(thing, Image):
            self.images.append(thing)
            return [("pixels", vars(thing).get("pixels"))]
        if isinstance(thing, Variable | ModuleType):
            return _contents(thing).items() if _can_change(thing) else ()
        if isinstance(thing, FunctionType) and is_learners(thing):
            return [*held(thing), *enumerate([vars(thing), *self._read_by(thing)])]
        if type(thing).__module__.startswith("rtedu.") and not isinstance(thing, tuple | type):
            # Its private fields are only caches.
            return [(name, value) for name, value in fields(thing).items() if name[0] != "_"]
        return held(thing)

    def _read_by(self, function: FunctionType) -> Iterator[Variable]:
        for code in _codes(function.__code__):
            stores = (step.opname in _STORES for step in dis.get_instructions(code))
            self.may_write |= any(stores) or not _MUTATORS.isdisjoint(code.co_names)
            names = (name for name in code.co_names if name in function.__globals__)
            yield from (self._variable(function.__globals__, name) for name in names)

    def _variable(self, namespace: dict[str, Any], name: str) -> Variable:
        """One object for each, so that it is saved once."""
        return self._variables.setdefault((id(namespace), name), Variable(namespace, name))

    def has_passed(self) -> bool:
        """Whether anything has changed since."""
        return any(not _same(then, _contents(thing)) for thing, then in self._saved)

    def restore(self) -> None:
        _refill(self._saved)

    @contextmanager
    def again(self) -> Iterator[None]:
        """Everything is as it was, for this block alone."""
        present = [(thing, _contents(thing)) for thing, _ in self._saved]
        self.restore()
        try:
            yield
        finally:
            _refill(present)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        yield from _codes(constant) if isinstance(constant, CodeType) else ()


def _can_change(thing: Any) -> bool:
    if isinstance(thing, np.ndarray):
        return thing.flags.writeable
    if isinstance(thing, ModuleType):
        return not is_library(vars(thing).get("__file__") or "<frozen ")
    if isinstance(thing, Variable | CellType | Knob | SimpleNamespace | dict | list | set):
        return True
    return not isinstance(thing, tuple) and is_learners(
        thing if isinstance(thing, type) else type(thing)
    )


def _contents(thing: Any) -> Any:
    """A shallow copy: of a container as its own kind, and of anything else as a dict."""
    if isinstance(thing, Variable):
        return {name: thing.namespace[name] for name in thing[1:] if name in thing.namespace}
    if isinstance(thing, CellType):
        with suppress(ValueError):  # it is still empty
            return {"cell_contents": thing.cell_contents}
        return {}
    if isinstance(thing, type | ModuleType):
        hidden = "__builtins__", "__dict__", "__loader__", "__spec__", "__dataclass_fields__"
        return {name: value for name, value in vars(thing).items() if name not in hidden}
    return thing.copy() if isinstance(thing, np.ndarray | dict | list | set) else fields(thing)


def _same(then: Any, now: Any) -> bool:
    if isinstance(then, np.ndarray):
        return then.tobytes() == now.tobytes()
    if isinstance(then, dict):
        return then.keys() == now.keys() and all(then[key] is now[key] for key in then)
    return list(map(id, then)) == list(map(id, now))


def _refill(saved: Iterable[tuple[Any, Any]]) -> None:
    for thing, then in saved:
        if _same(then, now := _contents(thing)):
            continue
        if isinstance(thing, Variable):
            thing.namespace.pop(thing.name, None)
            thing.namespace.update(then)
        elif isinstance(thing, np.ndarray | list):
            thing[... if isinstance(thing, np.ndarray) else slice(None)] = then  # type: ignore[index]
        elif isinstance(thing, dict | set):
            thing.clear()
            thing.update(then)
        else:
            kind: Any = type if isinstance(thing, type) else object  # a frozen class lets this by
            for name in now.keys() - then.keys():
                kind.__delattr__(thing, name)
            for name in (name for name in then if name not in now or then[name] is not now[name]):
                kind.__setattr__(thing, name, then[name])
