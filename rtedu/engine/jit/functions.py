"""Plain Python functions as Numba types, compiled once for each set of argument types.

Numba's own dispatcher is not used. It cannot pass the guards' hidden arguments, it trusts its
first guess at what a recursive function returns, and it makes machine code of every helper
separately, which is most of the wait after an edit.
"""

import inspect
import itertools
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.core import cgutils, errors, imputils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model, typeof_impl

from rtedu import scene
from rtedu.engine import sobol
from rtedu.engine.errors import is_library
from rtedu.engine.hierarchy import Hierarchy
from rtedu.engine.jit import guards, lanes, library, pipeline, snapshot
from rtedu.engine.jit.structs import RNG, VEC3, Record, Struct, get_field
from rtedu.rng import Rng

_STAND_INS: dict[Any, Any] = {
    Hierarchy.test_boxes: lanes.test_boxes,
    Hierarchy.test_group: lanes.test_group,
    Rng._bits: library.bits,
    scene.refuse_nan: guards.refuse_nan,
    sobol.reverse_bits: library.reverse_bits,
}
_CALLS = cpu_target.typing_context.callstack
_serial = itertools.count()
_failures: list[tuple[FunctionType, int]] = []


class Uncompilable(errors.TypingError):
    """Numba gave up on this line of this function. With no line, it is no plain function."""

    def __init__(self, function: Any, line: int | None) -> None:
        super().__init__(f"rtedu failure {len(_failures)}", highlighting=False)
        if line is not None:
            _failures.append((function, line))
        self.function, self.line = function, line


@dataclass(eq=False)
class Unit:
    """One function, compiled for one set of argument types."""

    function: "Function"
    args: tuple[types.Type, ...]
    symbol: str = field(default_factory=lambda: f"rtedu_{next(_serial)}")
    returns: types.Type | None = None  # only a guess, until `code` is there
    code: Any = None  # a Numba library, not yet optimised or linked
    callees: set["Unit"] = field(default_factory=set)
    recursive: bool = False


_functions: dict[Hashable, "Function"] = {}
_units: dict[tuple["Function", tuple[types.Type, ...]], Unit] = {}
_guessing: list[Unit] = []


class Function(pipeline.Callee):
    """A function as it is at one moment, with its helpers and the values that they read."""

    def __init__(self, source: FunctionType) -> None:
        super().__init__(f"{source.__name__}#{next(_serial)}")
        self.source = self.clone = source

    def bind(self, args: Sequence[Any], keywords: dict[str, Any], default: Any) -> list[Any]:
        """A value for each parameter, with `default(its default)` for those left out."""
        signature = inspect.signature(self.clone)
        given = signature.bind(*args, **keywords).arguments
        parameters = signature.parameters.values()
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters):
            raise TypeError("*args and **keywords do not compile")
        return [given[p.name] if p.name in given else default(p.default) for p in parameters]

    def unit(self, args: Sequence[types.Type]) -> Unit:
        """The function compiled for `args`. In a recursive call, it is still being compiled."""
        key = self, tuple(types.unliteral(kind) for kind in args)
        if key not in _units:
            return _compile(Unit(*key))
        unit = _units[key]
        if unit.code is None:
            unit.recursive = True
            if unit.returns is None:
                unit.returns = _guess(unit)
        return unit


def freeze(source: Any, whole_knobs: bool = False) -> Any:
    """What stands for `source` in compiled code: the same object until anything it reads changes.

    Knobs hold floats, unless `whole_knobs` lets those that are set to an int count as ints.
    """
    source = _STAND_INS.get(source, source)
    if not isinstance(source, FunctionType):
        return source
    key = snapshot.fingerprint(source, whole_knobs)
    if key not in _functions:
        _functions[key] = function = Function(source)  # first, for the helpers that call it back
        function.clone = snapshot.clone(source, lambda f: freeze(f, whole_knobs), whole_knobs)
    return _functions[key]


def _guess(unit: Unit) -> types.Type:
    """What a recursive function returns, judging by the paths that do not recurse."""
    if _guessing:
        raise errors.TypingError("this path recurses")
    _guessing.append(unit)
    try:
        frame = _CALLS.findfirst(unit.function.clone)
        return types.unliteral(frame.typeinfer.return_types_from_partial() or VEC3)
    finally:
        _guessing.pop()
        _CALLS._fail_cache.clear()  # or Numba remembers that the recursive calls failed


def _compile(unit: Unit) -> Unit:
    older = len(_units)

    def forget() -> None:
        """Drop this unit and those made for it, which may rest on a wrong guess."""
        while len(_units) > older:
            _units.popitem()

    try:
        for _ in range(4):
            _units[unit.function, unit.args] = unit
            try:
                unit.code, unit.returns = pipeline.compile_unit(unit)
                return unit
            except pipeline.WrongGuess as wrong:
                [unit.returns] = wrong.args
                forget()
                _CALLS._fail_cache.clear()
        raise errors.TypingError("the return type does not settle")
    except Exception as error:  # Numba's failures come in many classes
        forget()
        raise _blame(unit.function.source, error) from error


def _blame(function: FunctionType, error: BaseException) -> Uncompilable:
    """The innermost line of the learner's that `error` came from."""
    # Numba passes on a callee's error only as text.
    if mark := re.search(r"rtedu failure (\d+)", str(error)):
        callee, line = _failures[int(mark[1])]
        if not is_library(callee.__code__.co_filename):
            return Uncompilable(callee, line)
    return Uncompilable(function, pipeline.line_of(error) or function.__code__.co_firstlineno)


# Fields and methods of the structs


class Method(pipeline.Callee):
    """A method of a struct. Its value is the struct."""

    def __init__(self, receiver: Struct, function: Function) -> None:
        super().__init__(f"{receiver}.{function}")
        self.receiver, self.bind, self.unit = receiver, function.bind, function.unit


register_model(Function)(models.OpaqueModel)
register_model(Method)(lambda manager, method: manager[method.receiver])
typeof_impl.register(Function)(lambda function, _: function)
imputils.lower_constant(Function)(lambda context, *_: context.get_dummy_value())


@cache
def _attribute(struct: Struct, name: str) -> types.Type | None:
    if isinstance(method := vars(struct.cls).get(name), FunctionType):
        return Method(struct, freeze(method))
    return struct.fields.get(name)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = Struct

    def generic_resolve(self, struct: Struct, name: str) -> types.Type | None:
        return _attribute(struct, name)


@imputils.lower_getattr_generic(Struct)
def _get_attribute(context: Any, builder: Any, struct: Struct, value: Any, name: str) -> Any:
    return get_field(builder, struct, value, name) if name in struct.fields else value


@imputils.lower_setattr_generic(Record)
def _set_attribute(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    if struct != RNG:
        raise errors.UnsupportedError("only an Rng can be changed")
    place = cgutils.gep_inbounds(builder, args[0], 0, list(struct.fields).index(name))
    builder.store(context.cast(builder, args[1], given, struct.fields[name]), place)
