"""A global as it was after some statement, even if it has since been changed in place."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rtedu.knob import Knob

MAX_OBJECTS, MAX_BYTES = 20_000, 10**6  # in a value that is copied
_CONTAINERS = list, bytearray, np.ndarray, dict, set
_SHARED: dict[int, Any] = {}  # functions, classes and modules, which are not copied


class _Pickler(pickle.Pickler):
    count = 0

    def persistent_id(self, value: Any) -> int | None:
        self.count += 1
        if self.count > MAX_OBJECTS or (isinstance(value, np.ndarray) and value.nbytes > MAX_BYTES):
            raise pickle.PicklingError("too large")
        if isinstance(value, FunctionType | type | ModuleType):
            _SHARED[id(value)] = value
            return id(value)
        return None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, key: int) -> Any:
        return _SHARED[key]


class Snapshot:
    """An object, and what it held. Two are equal if it is the same object, holding the same."""

    def __init__(self, value: Any, contents: bytes | None = None, is_lost: bool = False) -> None:
        self.value, self.contents = value, contents
        self.is_lost = is_lost  # it can change, and could not be copied

    @classmethod
    def of(cls, value: Any, last: "Snapshot | None" = None) -> "Snapshot":
        """`last` is returned if it is still true, so that a long history takes little memory."""
        if last and last.value is value and last.contents is None:
            return last
        if not isinstance(value, (*_CONTAINERS, Knob)) and type(value).__module__ != "__main__":
            return cls(value)
        try:
            _Pickler(file := io.BytesIO()).dump(value)
        except Exception:
            return cls(value, is_lost=True)
        new = cls(value, file.getvalue())
        return last if last and last == new else new

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Snapshot) and self.value is other.value
        return same and self.contents == vars(other)["contents"]

    def restore(self) -> Any:
        """The very object, as it was: a default argument or a closure may hold it too."""
        if self.contents is not None and self != Snapshot.of(self.value):
            with suppress(Exception):
                _refill(self.value, _Unpickler(io.BytesIO(self.contents)).load())
        return self.value


State = dict[str, Snapshot]


def _refill(value: Any, source: Any) -> None:
    if isinstance(value, list | bytearray):
        value[:] = source
    elif isinstance(value, np.ndarray):
        value[...] = source
    elif isinstance(value, dict | set):
        value.clear()
        value.update(source)
    elif isinstance(value, Knob):
        value.value = source.value
    else:
        _refill(vars(value), vars(source))


@contextmanager
def applied(state: State, namespace: dict[str, Any]) -> Iterator[None]:
    """Put `namespace` back into `state`, for this block alone."""
    names = {key: namespace[key] for key in state if key in namespace}
    contents = [Snapshot.of(then.value) for then in state.values()]
    namespace.update({key: then.restore() for key, then in state.items()})
    try:
        yield
    finally:
        for final in contents:
            final.restore()
        namespace.update(names)
