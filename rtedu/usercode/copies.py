"""Copy a learner's functions, classes and data, but nothing of the libraries."""

import copy
import functools
import random
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from types import (
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from rtedu.rng import Rng
from rtedu.usercode.ownership import CACHED, is_learners
from rtedu.usercode.reach import mentions

MISSING: Any = object()  # stands for a name that is not defined
_PLAIN = (float, int, str, bool, type(None))


class Copy:
    """`value` does what the original does, and whatever it changes is its own.

    A function gets other code if `codes` has some for the id of its own, and may read the globals
    in `extra`. A global that has a name in `stand_ins` is replaced. A subclass may override `_make`
    to leave some things as they are.
    """

    tolerated: tuple[type[Exception], ...] = (Exception,)  # what cannot be copied is then shared

    def __init__(
        self,
        original: Any,
        codes: Mapping[int, CodeType] | None = None,
        stand_ins: Mapping[str, Any] | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        self.codes, self.stand_ins, self.extra = codes or {}, stand_ins or {}, extra or {}
        self.functions: list[FunctionType] = []  # the originals, nearest first
        self.named: dict[str, Any] = {}  # the globals that they name and no library gave them
        self._made: dict[int, Any] = {}
        self._modules: dict[int, ModuleType] = {}
        self._bound: set[tuple[int, str]] = set()
        # Things refer to each other in circles, so each is made empty and filled in later.
        self._unfilled: deque[Callable[[], Any]] = deque()
        self.value = self.of(original)
        self._fill()

    def _fill(self) -> None:
        while self._unfilled:
            with suppress(*self.tolerated):  # the copy then fails where it is used
                self._unfilled.popleft()()

    def of(self, value: Any) -> Any:
        """The copy of something that the answer reaches."""
        if type(value) in _PLAIN:
            return value
        if id(value) not in self._made:
            try:
                made = self._make(value)
            except self.tolerated:  # such as a class whose metaclass will not have it
                made = value
            self._made[id(value)] = made, value  # kept alive, so that its id is not used again
        return self._made[id(value)][0]

    def namespace(self, names: dict[str, Any]) -> dict[str, Any]:
        """The copy of a module's or a notebook's globals."""
        if id(names) not in self._modules:
            self._modules[id(names)] = module = ModuleType("copy")
            vars(module).update(names, **self.extra)
        return vars(self._modules[id(names)])

    def _make(self, value: Any) -> Any:
        kind = type(value)
        if kind is FunctionType:
            return self._function(value) if is_learners(value) else value
        if isinstance(value, type):
            return (
                self._class(value) if is_learners(value) and not issubclass(value, Enum) else value
            )
        if kind is ModuleType:
            if not is_learners(value):
                return value
            self.namespace(vars(value))
            return self._modules[id(vars(value))]
        if kind is CellType:
            return self._cell(value)
        if kind is tuple:
            return tuple(map(self.of, value))
        if kind is list:
            return self._later([], lambda made: made.extend(map(self.of, value)))
        if isinstance(value, dict):
            items = ((self.of(key), self.of(item)) for key, item in value.items())
            empty = copy.copy(value)
            empty.clear()
            return self._later(empty, lambda made: made.update(dict(items)))
        if kind in (np.ndarray, set, deque, bytearray, random.Random, Rng):
            return copy.copy(value)
        if kind is np.random.Generator:
            return copy.deepcopy(value)
        if kind is SimpleNamespace or (is_learners(kind) and not isinstance(value, Enum)):
            return self._instance(value)
        return self._wrapper(value)

    def _wrapper(self, value: Any) -> Any:
        match value:
            case MethodType():
                return MethodType(self.of(value.__func__), self.of(value.__self__))
            case functools.partial():
                keywords = {key: self.of(item) for key, item in value.keywords.items()}
                return functools.partial(self.of(value.func), *self.of(value.args), **keywords)
            case staticmethod() | classmethod():
                return type(value)(self.of(value.__func__))
            case property():
                return property(*map(self.of, (value.fget, value.fset, value.fdel)))
            case functools.cached_property():
                made = copy.copy(value)
                made.func = self.of(value.func)
                return made
            case np.vectorize():
                return np.vectorize(self.of(value.pyfunc), value.otypes, signature=value.signature)
        if isinstance(value, CACHED) and is_learners(value):
            return functools.lru_cache(**value.cache_parameters())(self.of(value.__wrapped__))
        return value

    def _later(self, made: Any, fill: Callable[[Any], Any]) -> Any:
        self._unfilled.append(lambda: fill(made))
        return made

    def _function(self, function: FunctionType) -> FunctionType:
        self.functions.append(function)
        old = function.__code__
        code = self.codes.get(id(old), old)
        cells = dict(zip(old.co_freevars, function.__closure__ or (), strict=True))
        closure = tuple(self.of(cells[name]) for name in code.co_freevars)
        names = self.namespace(function.__globals__)

        def fill(made: FunctionType) -> None:
            made.__defaults__ = self.of(function.__defaults__)
            made.__kwdefaults__ = self.of(function.__kwdefaults__)
            vars(made).update({key: self.of(item) for key, item in vars(function).items()})
            for path, _ in mentions(old):
                if path[0] not in cells:
                    self._bind(function.__globals__, path)

        return self._later(FunctionType(code, names, function.__name__, None, closure), fill)

    def _cell(self, cell: CellType) -> CellType:
        def fill(made: CellType) -> None:
            with suppress(ValueError):  # it is empty
                made.cell_contents = self.of(cell.cell_contents)

        return self._later(CellType(), fill)

    def _bind(self, names: dict[str, Any], path: tuple[str, ...]) -> None:
        name, value = path[0], names.get(path[0], MISSING)
        if isinstance(value, ModuleType) and is_learners(value) and path[1:]:
            self._bind(vars(value), path[1:])
        if (id(names), name) in self._bound:
            return
        self._bound.add((id(names), name))
        own = is_learners(value)
        aliases = {name, value.__name__} if own else {name}
        if own or not callable(value):
            self.named |= dict.fromkeys(aliases - self.named.keys(), value)
            for alias in aliases & self.stand_ins.keys():
                self.namespace(names)[name] = self.stand_ins[alias]
                return
        if value is not MISSING:
            self.namespace(names)[name] = self.of(value)

    def _class(self, cls: type) -> type:
        first = {key: vars(cls)[key] for key in ("__module__", "__slots__") if key in vars(cls)}

        def fill(made: type) -> None:
            for key, item in vars(cls).items():
                automatic = isinstance(item, MemberDescriptorType | GetSetDescriptorType)
                if not automatic and key != "_abc_impl":
                    type.__setattr__(made, key, self.of(item))

        bases = tuple(map(self.of, cls.__bases__))
        metaclass: Any = type(cls)
        return self._later(metaclass(cls.__name__, bases, first), fill)

    def _instance(self, value: Any) -> Any:
        cls = self.of(type(value))
        if isinstance(value, tuple):
            return tuple.__new__(cls, map(self.of, value))

        def fill(made: Any) -> None:
            if isinstance(value, list):
                list.extend(made, map(self.of, value))
            state: Any = object.__getstate__(value)
            for part in state if isinstance(state, tuple) else (state,):
                for key, item in (part or {}).items():
                    object.__setattr__(made, key, self.of(item))

        base: Any = next(b for b in (list, SimpleNamespace, object) if isinstance(value, b))
        return self._later(base.__new__(cls), fill)
