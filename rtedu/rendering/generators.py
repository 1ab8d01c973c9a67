"""Make `random`, `np.random` and a learner's own generators follow a picture's seed.

For the length of a sample, each generator that the tracer can reach is put into a state that
depends only on the seed, the sample and the generator's index. Its own state then comes back.
"""

import dis
import gc
import random
import sys
from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from rtedu.engine import splitmix
from rtedu.engine.errors import is_library
from rtedu.usercode.walk import held, read
from rtedu.vector import Vec3

_HOLDERS = (
    tuple, list, dict, set, frozenset, deque, defaultdict, OrderedDict, SimpleNamespace, CellType,
    partial, type(lru_cache(len)), MethodType, BuiltinMethodType, property, staticmethod,
    classmethod,
)  # fmt: skip
_PLACES = np.arange(splitmix.TWISTER_WORDS, dtype=np.uint64)


class Generators:
    """Those that can be reached from `roots`. Python's and NumPy's own have the indices 0 and 1."""

    def __init__(self, *roots: Any) -> None:
        python, numpy = vars(random)["_inst"], vars(np.random.mtrand)["_rand"]
        self._indices = {id(python): 0, id(numpy): 1}
        self._found: dict[int, Any] = {}
        self._makes_more = False  # whether a sample may make a generator, and give it no seed
        makers = random.Random, np.random.RandomState, np.random.default_rng
        for thing in _reachable(roots):
            if any(thing is maker for maker in makers) or thing is random or thing is np.random:
                thing, self._makes_more = (python, numpy)[thing is np.random], True
                self._found[0] = python
            elif isinstance(thing, ModuleType) or callable(thing):
                if _package(thing).startswith(("numpy.random", "scipy.stats")) or thing is np:
                    thing = numpy
            if isinstance(thing, random.Random | np.random.RandomState | np.random.Generator):
                if not isinstance(thing, random.SystemRandom):
                    self._found[self.index(thing)] = thing

    def __bool__(self) -> bool:
        return bool(self._found)

    def index(self, generator: Any) -> int:
        return self._indices.setdefault(id(generator), len(self._indices))

    @contextmanager
    def seeded(self, seed: int, sample: int) -> Iterator[None]:
        with ExitStack() as undo:
            for index, generator in self._found.items():
                _seed(generator, splitmix.stream(seed, sample, index), undo)
            if self._makes_more:  # Their seeds come from `random`, and not from the system.
                usual = vars(random.Random)["seed"]

                def reseed(self: Any, a: Any = None, version: int = 2) -> None:
                    usual(self, random.getrandbits(64) if a is None else a, version)

                _replace(random.Random, "seed", reseed, undo)
                _replace(np.random.bit_generator, "randbits", random.getrandbits, undo)
            yield


def _replace(owner: Any, name: str, value: Any, undo: ExitStack) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _seed(generator: Any, key: int, undo: ExitStack) -> None:
    """The states are ones that compiled code can work out a word at a time."""
    if isinstance(generator, random.Random):
        undo.callback(random.Random.setstate, generator, random.Random.getstate(generator))
        words = splitmix.twister_word(key, _PLACES).tolist()
        return random.Random.setstate(generator, (3, (*words, 0), None))
    if isinstance(generator, np.random.RandomState):
        state, bits = generator.get_state(legacy=False), generator._bit_generator
        undo.callback(generator.set_state, state)
        if type(bits) is np.random.MT19937:
            words = splitmix.twister_word(key, _PLACES).tolist()
            return generator.set_state(("MT19937", words, 0, 0, 0.0))
        return generator.set_state(dict(type(bits)(key).state))
    if type(bits := generator.bit_generator) is np.random.PCG64:
        start = {"state": key + 2**64, "inc": splitmix.STEP}
        return _replace(bits, "state", bits.state | {"state": start, "has_uint32": 0}, undo)
    _replace(bits, "state", type(bits)(key).state, undo)


def _package(thing: Any) -> str:
    name = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", "")
    return name if isinstance(name, str) else ""


def _is_open(thing: type | ModuleType) -> bool:
    """Whether a class or a module is the learner's or rtedu's, and so is worth looking into."""
    package = _package(thing)
    if isinstance(thing, type) and (not thing.__flags__ & 1 << 9 or package.startswith("_cython")):
        # It is not written in Python.
        return False
    file = getattr(sys.modules.get(package), "__file__", None)
    if package.startswith("rtedu."):
        return isinstance(thing, type) and thing is not Vec3
    return not is_library(file) if file and package != "__main__" else isinstance(thing, type)


def _reachable(roots: tuple[Any, ...]) -> Iterator[Any]:
    """Depth first, in an order that depends only on the program. Plain data is not given."""
    seen: dict[int, Any] = {}
    is_open: Any = lru_cache(None)(_is_open)
    waiting = list(roots)
    while waiting:
        if id(thing := waiting.pop()) in seen:
            continue
        seen[id(thing)], cls = thing, type(thing)
        if thing.__class__ is not cls:  # a proxy, as for an answer in another process
            continue
        if cls is FunctionType:
            waiting += _named(thing)
        elif isinstance(thing, type | ModuleType):
            if is_open(thing) and not _package(thing).startswith("rtedu."):
                waiting += [*vars(thing).values(), *getattr(thing, "__bases__", ())]
        elif cls is np.ndarray and thing.dtype == object:
            waiting += thing.flat
        elif cls in _HOLDERS or is_open(cls):
            waiting += filter(gc.is_tracked, gc.get_referents(thing))
            if not (callable(thing) or isinstance(thing, random.Random)):
                continue
        yield thing


def _named(function: FunctionType) -> Iterator[Any]:
    """What a function holds, and what the learner's functions name or import."""
    yield from (part for _, part in (*held(function), *read(function)))
    if is_library(function.__code__.co_filename):
        return
    for name in imports(function.__code__):
        if name.startswith(("numpy", "scipy")):
            yield np.random
        yield sys.modules.get(name)


@lru_cache(maxsize=1024)
def imports(code: CodeType) -> list[str]:
    names = [step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"]
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return names + [name for each in inner for name in imports(each)]
