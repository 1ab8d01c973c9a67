"""Keep a check's reference apart from the learner's answer, though they may share a name."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from types import CellType, FunctionType
from typing import Any

from rtedu.checks.exercise import Exercise, Wrong
from rtedu.checks.handout.standins import Recorded
from rtedu.engine.errors import is_library
from rtedu.engine.language import tr
from rtedu.usercode.copies import Copy
from rtedu.usercode.reach import reached

_references: dict[int, FunctionType] = {}  # by the identity of their code, which copies share


def set_apart(exercise: Exercise) -> Exercise:
    """The exercise with functions that no later definition changes, and that are no answer."""
    used = {other for function in _held(exercise.tests, set()) for other in reached(function)}
    found = references(exercise) + [each for each in used if each.__name__ == exercise.id]
    _references.update({id(f.__code__): f for f in found if not is_library(f.__code__.co_filename)})
    tests, solution = _Frozen([list(exercise.tests), exercise.solution]).value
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


class _Frozen(Copy):
    """A copy of what holds functions, in which those functions keep their present globals."""

    tolerated = ()

    def namespace(self, names: dict[str, Any]) -> dict[str, Any]:
        return self._made.setdefault(id(names), (_Globals(names), names))[0]

    def _make(self, value: Any) -> Any:
        if not isinstance(value, CellType) and next(_held(value, set()), None) is None:
            return value
        if not _is_test(value) and not isinstance(value, tuple):
            return super()._make(value)
        for name, method in _own_methods(type(value)).items():
            setattr(type(value), name, self.of(method))
        return self._instance(value)
