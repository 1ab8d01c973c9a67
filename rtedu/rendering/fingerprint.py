"""A digest of all that some objects hold and their functions can read.

It goes by value, so a cell that builds the same scene and tracer again gives the same digest.
"""

import builtins
import copyreg
import hashlib
import random
import sys
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from rtedu.files.triangles import Triangles
from rtedu.rendering.generators import imports
from rtedu.scene import Scene
from rtedu.shape import Shape
from rtedu.usercode.ownership import CACHED, fields, is_learners
from rtedu.usercode.reach import look_up, mentions
from rtedu.vector import Vec3

MAX_OBJECTS = 5_000_000
_ATOMS = float, int, str, bool, type(None), bytes, complex, range
_PACKAGE = Path(__file__).parents[1]
_EDITABLE = _PACKAGE, _PACKAGE / "tracers"  # A student may set a constant or a function of these.
# Through these a function reads what it does not name.
_BLIND = set(map(id, (open, eval, exec, globals, input, np.load, np.loadtxt, np.fromfile)))
# A render gives these a state of its own for each sample.
_SEEDED = random.Random, np.random.RandomState, np.random.Generator
# Python keeps these for itself, and they say nothing of what a thing does.
_BOOKKEEPING = {
    "__annotate__", "__annotate_func__", "__annotations__", "__annotations_cache__", "__builtins__",
    "__cached__", "__dataclass_fields__", "__dataclass_params__", "__doc__", "__firstlineno__",
    "__loader__", "__orig_bases__", "__slotnames__", "__spec__", "_abc_impl",
}  # fmt: skip
_CACHES = {"_outlines": Scene, "_glow_table": Shape, "_tree": Triangles}  # with their owners


def fingerprint(*roots: Any) -> bytes | None:
    """None if there is something whose state cannot be seen, such as an open file."""
    digest, waiting = hashlib.sha256(), list(roots)
    seen: dict[int, tuple[int, Any]] = {}  # Each thing is kept, so that its id is not used again.
    try:
        while waiting:
            kind = type(thing := waiting.pop())
            if kind in _ATOMS:
                digest.update(f"{thing!a};".encode())
            elif kind is Vec3:
                digest.update(f"Vec3 {thing.x!a} {thing.y!a} {thing.z!a};".encode())
            elif kind is memoryview:
                digest.update(thing)
            elif id(thing) in seen:
                digest.update(f"again {seen[id(thing)][0]};".encode())
            elif len(seen) > MAX_OBJECTS or id(thing) in _BLIND:
                return None
            else:
                if kind is not tuple:  # Whether two equal tuples are one is up to Python.
                    seen[id(thing)] = len(seen), thing
                parts = list(_parts(thing))
                digest.update(f"{kind.__name__!a} {len(parts)};".encode())
                waiting += parts
    except Exception:  # An object of the learner's may raise anything at being looked into.
        return None
    return digest.digest()


def _parts(thing: Any) -> Iterable[Any]:
    """What decides how `thing` behaves. A part of a library that cannot change gives its id."""
    kind = type(thing)
    if kind in (tuple, list, set, frozenset):
        return thing
    if kind in (dict, MappingProxyType):
        return [part for item in thing.items() for part in item]
    if kind is np.ndarray and not thing.dtype.hasobject:
        data = np.ascontiguousarray(thing).reshape(-1).view(np.uint8)
        return str(thing.dtype), thing.shape, data.data
    if isinstance(thing, type | ModuleType):
        if not is_learners(thing) and not _is_editable(_module(thing)):
            return [id(thing)]
        return thing.__name__, getattr(thing, "__bases__", ()), *_items(vars(thing))
    match thing:
        case FunctionType():
            return _read_by(thing)
        case CodeType():
            names = thing.co_names, thing.co_varnames, thing.co_freevars, thing.co_cellvars
            counts = thing.co_argcount, thing.co_kwonlyargcount, thing.co_flags
            return thing.co_code, thing.co_consts, thing.co_exceptiontable, names, counts
        case MethodType():
            return thing.__func__, thing.__self__
        case BuiltinFunctionType():
            return thing.__qualname__, thing.__self__
        case CellType():
            return [thing.cell_contents]
        case staticmethod() | classmethod():
            return [thing.__func__]
        case property():
            return thing.fget, thing.fset
        case cached_property():
            return [thing.func]
        case GetSetDescriptorType() | MemberDescriptorType():
            return [thing.__name__]
        case Enum():
            return kind, thing.name, thing.value
    if kind is CACHED:
        return [thing.__wrapped__]
    if isinstance(thing, _SEEDED):
        return kind, *_items(getattr(thing, "__dict__", {}))
    if kind.__new__ is object.__new__ and (is_learners(kind) or kind.__module__[:6] == "rtedu."):
        return kind, *_items({n: v for n, v in fields(thing).items() if not _is_cache(kind, n)})
    reduce: Any = copyreg.dispatch_table.get(kind)
    made = reduce(thing) if reduce else thing.__reduce_ex__(4)
    if isinstance(made, str):
        return [id(thing)]
    return kind, *made[:3], *(list(items or ()) for items in made[3:5])


def _is_cache(kind: type, name: str) -> bool:
    """What the library works out from an object's other fields comes and goes."""
    found = getattr(kind, name, None)
    if isinstance(found, cached_property):
        return not is_learners(found.func)
    return issubclass(kind, _CACHES.get(name, ()))


def _items(names: Any) -> list[Any]:
    return [part for name in sorted(names.keys() - _BOOKKEEPING) for part in (name, names[name])]


def _module(thing: Any) -> str:
    """The name of a class's module. A module itself counts only by what functions name of it."""
    return thing.__module__ if isinstance(thing, type) else ""


@cache
def _is_editable(module: str) -> bool:
    return Path(getattr(sys.modules.get(module), "__file__", None) or "").parent in _EDITABLE


def _read_by(function: FunctionType) -> Iterator[Any]:
    code, module = function.__code__, function.__globals__.get("__name__", "")
    yield from (code, function.__closure__, function.__defaults__, function.__kwdefaults__)
    if not is_learners(function) and not _is_editable(module):
        return
    yield from _items(vars(function))
    for (name, *attributes), _ in mentions(code):
        if name in code.co_freevars or name in function.__globals__ or hasattr(builtins, name):
            yield (value := look_up(function, name))
            while attributes and isinstance(value, ModuleType):
                yield (value := getattr(value, attributes.pop(0), None))
    yield from map(sys.modules.get, imports(code))
