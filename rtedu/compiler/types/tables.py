"""Sets, and dicts whose keys are data. The methods here are compiled in place of Python's."""

from collections.abc import ItemsView
from enum import Enum
from typing import Any

import numpy as np


def same(a: Any, b: Any) -> bool:
    """Equality within a container, where a NaN equals itself but no other NaN."""
    if a == b:
        return True
    if isinstance(a, float) and isinstance(b, float) and a != a and b != b:
        raise ValueError  # Only Python knows whether they are one object.
    return False


def bucket(key: Any) -> int:
    """A hash that is the same in compiled code. Raises for a key with a `__hash__` of its own."""
    if isinstance(key, int | float | np.integer | np.floating | np.bool_):
        return int(key) & 2**30 - 1 if abs(float(key)) < 2**53 else 0
    mixed = 0
    if isinstance(key, tuple):
        for item in key:
            mixed = mixed * 1000003 + bucket(item) & 2**30 - 1
    elif not isinstance(key, str | Enum | None) and type(key).__hash__ is not object.__hash__:
        if type(key).__hash__ is None or not hasattr(key, "__dataclass_fields__"):
            raise TypeError
    return mixed


class Table:
    """One from outside has `_buckets`. One that a sample makes is small, and is searched."""

    def __init__(self) -> None:
        self._keys: list[Any] = []
        self._buckets: Any = None

    def _find(self, key: Any) -> int:
        number, buckets = bucket(key), self._buckets
        if buckets is None:
            places = range(len(self))
        else:
            starts, order = buckets
            number %= len(starts) - 1
            places = order[starts[number] : starts[number + 1]]
        for place in places:
            if same(self._keys[place], key):
                return int(place)
        return -1

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: Any) -> bool:
        return self._find(key) >= 0

    def __iter__(self) -> Any:
        return iter(self._keys)


class Set(Table):
    stands_for: type = set

    def __init__(self, items: Any = (), /) -> None:
        super().__init__()
        self.update(items)

    def update(self, items: Any, /) -> None:
        for item in items:
            self.add(item)

    def add(self, item: Any, /) -> None:
        if item not in self:
            self._keys.append(item)

    def __and__(self, other: Any) -> Any:
        return Set(key for key in self._keys if key in _a_set(other))

    def __sub__(self, other: Any) -> Any:
        return Set(key for key in self._keys if key not in _a_set(other))

    def __or__(self, other: Any) -> Any:
        return Set([*self._keys, *_a_set(other)._keys])

    def __le__(self, other: Any) -> bool:
        return not self - other

    def __iter__(self) -> Any:
        if self._buckets is None:
            raise ValueError  # The order depends on Python's own hash table.
        return iter(self._keys)


class FrozenSet(Table):
    stands_for = frozenset


def _a_set(other: Any) -> Any:
    if not isinstance(other, Set | FrozenSet):
        raise TypeError
    return other


class Dict(Table):
    stands_for = dict

    def __init__(self) -> None:
        super().__init__()
        self._values: list[Any] = []

    def get(self, key: Any, default: Any = None, /) -> Any:
        return default if (place := self._find(key)) < 0 else self._values[place]

    def __getitem__(self, key: Any) -> Any:
        if (place := self._find(key)) < 0:
            raise KeyError
        return self._values[place]

    def __setitem__(self, key: Any, value: Any) -> None:
        if (place := self._find(key)) < 0:
            self._keys.append(key)
            self._values.append(value)
        else:
            self._values[place] = value

    def keys(self) -> Any:
        return _View(self, lambda place: self._keys[place])

    def values(self) -> Any:
        return _View(self, lambda place: self._values[place])

    def items(self) -> Any:
        return _View(self, lambda place: (self._keys[place], self._values[place]))


class _View:
    stands_for: type = ItemsView

    def __init__(self, table: Dict, item: Any) -> None:
        self._table, self._item = table, item

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Any:
        return (self._item(place) for place in range(len(self)))


FIELDS = "_keys", "_values", "_buckets"
CLASSES = {cls.stands_for: cls for cls in (Set, FrozenSet, Dict)}


def field(table: Any, name: str) -> Any:
    """A field of the `Table` that stands for this set or dict."""
    if name != "_buckets":
        return list(table.values() if name == "_values" else table)
    # These are where each bucket starts in `order`, and the keys' places in order of bucket.
    numbers = np.array([bucket(key) for key in table], np.int64) % (len(table) | 1)
    order = np.argsort(numbers)
    return np.searchsorted(numbers[order], np.arange((len(table) | 1) + 1)), order
