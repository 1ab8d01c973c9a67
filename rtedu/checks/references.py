"""Keep a check's reference apart from the learner's answer, though they may share a name."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import CellType, FunctionType
from typing import Any

from rtedu.checks.exercise import Exercise, Wrong
from rtedu.checks.handout.standins import Recorded
from rtedu.engine.errors import is_library
from rtedu.engine.language import tr
from rtedu.usercode.reach import reached

_references: dict[int, FunctionType] = {}  # by the identity of their code, which copies share


def set_apart(exercise: Exercise) -> Exercise:
    """The exercise with functions that no later definition changes, and that are no answer."""
    used = {other for function in _held(exercise.tests, set()) for other in reached(function)}
    found = references(exercise) + [each for each in used if each.__name__ == exercise.id]
    _references.update({id(f.__code__): f for f in found if not is_library(f.__code__.co_filename)})
    tests, solution = _Freezer().copy([list(exercise.tests), exercise.solution])
    return replace(barring(exercise, found), tests=tests, solution=solution)


def barring(exercise: Exercise, functions: Iterable[FunctionType]) -> Exercise:
    """The exercise, with more functions that an answer may neither be nor call."""
    more = [function for function in dict.fromkeys(functions) if function not in exercise.library]
    return replace(exercise, library=[*exercise.library, *more]) if more else exercise


def references(exercise: Exercise) -> list[FunctionType]:
    """The functions that an exercise's checks name as right answers."""
    named = [exercise.solution]
    for test in map(innermost, exercise.tests):
        named += [getattr(test, "reference", None), *getattr(test, "also_right", ())]
    return [value for value in named if isinstance(value, FunctionType)]


def innermost(test: Any) -> Any:
    """A test may wrap another, which is then its `test`."""
    return innermost(test.test) if wraps(test) else test


def wraps(test: Any) -> bool:
    return _is_test(getattr(test, "test", None))


def is_reference(value: Any) -> bool:
    """Whether `value` was given to `register` as a reference, and so is not the learner's work."""
    return isinstance(value, FunctionType) and id(value.__code__) in _references


def refuse_reference(exercise: Exercise, answer: Any) -> None:
    """End the check if the answer is a registered reference, or a reference's recorded results."""
    if is_reference(answer) or isinstance(answer, Recorded):
        raise Wrong(
            "not-attempted",
            tr("`{id}` is still the check's own reference, which is no answer.", id=exercise.id),
            tr("Write your own function with that name, and run its cell before this one."),
        )


def _held(value: Any, seen: set[int]) -> Iterator[FunctionType]:
    """The functions in a check's fields, in their containers, and in its own classes."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, FunctionType):
        yield value
    elif isinstance(value, partial):
        yield from _held(value.func, seen)
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _held(item, seen)
    elif _is_test(value):
        for item in (*vars(value).values(), *_own_methods(type(value)).values()):
            yield from _held(item, seen)


def _is_test(value: Any) -> bool:
    return hasattr(type(value), "run") and hasattr(value, "__dict__")


def _own_methods(kind: type) -> dict[str, FunctionType]:
    """The methods of a kind of check that the lecturer wrote."""
    return {
        name: value
        for name, value in vars(kind).items()
        if isinstance(value, FunctionType) and name[:2] != "__"
        if not kind.__module__.startswith("rtedu.")
    }


class _Globals(dict[str, Any]):
    """A namespace as it was at one moment. A name that it lacked then is looked up when used."""

    def __init__(self, live: dict[str, Any]) -> None:
        super().__init__(live)
        self.live = live

    def __missing__(self, name: str) -> Any:
        return self.live[name]


class _Freezer:
    """Copies what holds functions, so that those functions keep their present globals."""

    def __init__(self) -> None:
        self.copies: dict[int, tuple[Any, Any]] = {}  # with the original, which keeps its id taken

    def copy(self, value: Any) -> Any:
        if id(value) in self.copies:
            return self.copies[id(value)][1]
        if isinstance(value, FunctionType):
            return value if is_library(value.__code__.co_filename) else self._function(value)
        if next(_held(value, set()), None) is None:
            return value
        if isinstance(value, partial):
            return partial(self.copy(value.func), *value.args, **value.keywords)
        if isinstance(value, Mapping):
            return {key: self.copy(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            make: Callable[..., Any] = getattr(value, "_make", type(value))
            return make(map(self.copy, value))
        for name, method in _own_methods(type(value)).items():
            setattr(type(value), name, self.copy(method))
        twin = copy.copy(value)
        vars(twin).update({name: self.copy(item) for name, item in vars(value).items()})
        return twin

    def _function(self, function: FunctionType) -> FunctionType:
        live = function.__globals__
        if first := id(live) not in self.copies:
            self.copies[id(live)] = live, _Globals(live)
        namespace = self.copies[id(live)][1]
        cells = tuple(CellType() for _ in function.__closure__ or ())
        twin = FunctionType(function.__code__, namespace, None, function.__defaults__, cells)
        twin.__kwdefaults__ = function.__kwdefaults__
        vars(twin).update(vars(function))
        self.copies[id(function)] = function, twin
        for new, old in zip(cells, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # the variable has no value yet
                new.cell_contents = self.copy(old.cell_contents)
        if first:
            functions = {k: v for k, v in live.items() if isinstance(v, FunctionType)}
            namespace.update({name: self.copy(value) for name, value in functions.items()})
        return twin
