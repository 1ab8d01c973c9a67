"""What stands in the judge for an object or an exception of the answer's.

A handle passes on what is done with it. It never passes on a comparison with a value of the
judge's, since the answer would then see what is expected, and could simply agree.
"""

import builtins
import inspect
import operator
import sys
import types
from collections.abc import Callable
from functools import cache, partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from rtedu.checks.projects import Project
from rtedu.checks.remote.plain import is_scenery
from rtedu.engine.errors import is_library
from rtedu.engine.language import tr

# NumPy would trust an `__array_interface__` with an address, so other special names stay behind.
SPECIAL = {
    "__class__", "__dict__", "__doc__", "__func__", "__globals__", "__module__", "__mro__",
    "__name__", "__qualname__", "__self__",
}  # fmt: skip
ARITHMETIC = "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and_", "or_"
ORDER = "lt", "le", "gt", "ge"
PASSED_ON: dict[str, Callable[..., Any]] = {
    "abs": abs, "bool": bool, "complex": complex, "contains": operator.contains, "dir": dir,
    "float": float, "format": format, "getitem": operator.getitem, "hash": hash,
    "index": operator.index, "int": int, "iter": iter, "len": len, "neg": operator.neg,
    "next": next, "pos": operator.pos, "repr": repr, "round": round, "setattr": setattr,
    "setitem": operator.setitem, "str": str,
}  # fmt: skip


class Escaped(BaseException):
    """The answer raised what no `except Exception` catches, such as KeyboardInterrupt."""


class Handle:
    __slots__ = ("_link", "__weakref__")
    _stands_for: type = object  # the nearest of its classes that the judge has too
    __array_ufunc__ = None  # so that an array on the left of an operator asks the handle

    def __getattr__(self, name: str) -> Any:
        if name == "__signature__":
            return _signature(self._link.run(signature_of, self))
        if name == "__code__":
            return _code(*self._link.run(names_of, self))
        if name in ("__closure__", "__defaults__", "__kwdefaults__"):
            return None
        if name.startswith("__") and name not in SPECIAL or name == "_as_parameter_":
            raise AttributeError(name)
        return self._link.attribute(self, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._stands_for

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        array = self._link.run(array_of, self)
        if type(array) is not np.ndarray:
            array = np.empty((), object)
            array[()] = self
        return array if dtype is None else array.astype(dtype)

    def __eq__(self, other: Any) -> bool:
        if self is other:
            return True
        # A mesh, a texture or a sky can be compared only where it is.
        is_alike = type(other) is self._stands_for and type(other).__module__.startswith("rtedu.")
        if issubclass(type(other), Handle) or (is_alike and not is_scenery(other)):
            return self._link.run(operator.eq, self, other) is True
        return issubclass(self._stands_for, int | float) and float(self) == other

    def __enter__(self) -> Any:
        return self._link.run(operator.methodcaller("__enter__"), self)

    def __exit__(self, *error: Any) -> None:
        self._link.run(operator.methodcaller("__exit__", None, None, None), self, timed=False)


def _passed_on(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args: self._link.run(function, self, *args)


def _operator(name: str, reflected: bool) -> Callable[..., Any]:
    """While it stands for the answer, a function may calculate with the answer's objects. A test
    that looks at a result gets its numbers instead, unless it only scales that result."""
    function = getattr(operator, name)

    def method(self: Handle, other: Any) -> Any:
        in_use = name in ARITHMETIC and (self._link.watch is not None or name == "mul")
        if in_use or issubclass(type(other), Handle):
            return self._link.run(function, *((other, self) if reflected else (self, other)))
        if (numbers := np.asarray(self)).dtype == object:
            raise TypeError(tr("{kind} is not made of numbers", kind=type(self).__name__))
        return function(other, numbers[()]) if reflected else function(numbers[()], other)

    return method


for _name, _function in PASSED_ON.items():
    setattr(Handle, f"__{_name}__", _passed_on(_function))
for _name in ARITHMETIC + ORDER:
    setattr(Handle, f"__{_name.strip('_')}__", _operator(_name, reflected=False))
for _name in ARITHMETIC:
    setattr(Handle, f"__r{_name.strip('_')}__", _operator(_name, reflected=True))


def handle(link: Any, name: str, bases: list[Any], is_callable: bool) -> Handle:
    made: Handle = object.__new__(_handle_class(name, _nearest(tuple(bases), False), is_callable))
    object.__setattr__(made, "_link", link)
    return made


@cache
def _handle_class(name: str, base: type, is_callable: bool) -> type:
    body: dict[str, Any] = {"__slots__": (), "_stands_for": base}
    # Every class has these two, so `__getattr__` is never asked for them.
    for special in "__module__", "__doc__":
        body[special] = property(operator.methodcaller("__getattr__", special))
    if is_callable:
        body["__call__"] = lambda self, /, *args, **options: self._link.call(self, args, options)
    return type(name[:100], (Handle,), body)


def error(name: str, bases: list[Any], text: str) -> BaseException:
    kind = _error_class(name, _nearest(tuple(bases), True))
    made = kind.__new__(kind)
    made.args = (text,)
    return made


@cache
def _error_class(name: str, base: type) -> type[BaseException]:
    if not issubclass(base, Exception | SystemExit):
        base = Escaped
    body = {"_stands_for": base, "__module__": "builtins", "__str__": BaseException.__str__}
    return type(name[:100], (base,), body)


@cache
def _nearest(bases: tuple[str, ...], is_error: bool) -> type:
    known = (_classes().get(name) for name in bases)
    return next((k for k in known if k and issubclass(k, BaseException) == is_error), object)


@cache
def _classes() -> dict[str, type]:
    """Those that a handle or an error may pass for, from modules that the judge has loaded."""
    apart = "rtedu.checks", "rtedu.classroom"
    ours = [m for n, m in sys.modules.items() if n.startswith("rtedu.") and not n.startswith(apart)]
    # A course's checks may share classes with its notebooks, in a module that is handed out.
    files = ((m, vars(m).get("__file__")) for m in list(sys.modules.values()) if m)
    ours += [module for module, file in files if file and Path(file).is_relative_to(Path.cwd())]
    found = [v for m in (builtins, types, np, PIL.Image, *ours) for v in list(vars(m).values())]
    return {
        f"{kind.__module__}.{kind.__qualname__}": kind
        for kind in (*found, Project, partial)
        if issubclass(type(kind), type) and not issubclass(kind, BaseExceptionGroup)
    }


def _signature(parameters: Any) -> inspect.Signature:
    """Raises ValueError, as `inspect` does, for a callable that has none."""
    made = (
        inspect.Parameter(name, kind, **({"default": ...} if optional else {}))
        for name, kind, optional in parameters
    )
    return inspect.Signature(list(made))


def _elsewhere() -> Any:
    yield


def _code(name: Any, names: Any, is_ours: Any) -> types.CodeType:
    """Only its names. With its instructions or its file, the judge could compile and run it."""
    file = __file__ if is_ours is True else "<answer>"
    names = tuple(map(str, names))
    return _elsewhere.__code__.replace(co_name=str(name), co_names=names, co_filename=file)


# These run in the answers' process.


def signature_of(function: Any) -> list[tuple[str, int, bool]]:
    parameters = inspect.signature(function).parameters.values()
    return [(each.name, int(each.kind), each.default is not each.empty) for each in parameters]


def names_of(function: Any) -> tuple[str, tuple[str, ...], bool]:
    code = function.__code__
    return code.co_name, code.co_names, is_library(code.co_filename)


def array_of(value: Any) -> np.ndarray:
    return np.asarray(float(value) if isinstance(value, Real) else value)
