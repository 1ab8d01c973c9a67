"""Copy the objects that a program reads into memory, as they are when a picture starts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Misfit, Restart
from rtedu.compiler.types import classes
from rtedu.compiler.types.heap import Heap, Place
from rtedu.compiler.types.lattice import (
    BIG,
    FLOAT,
    INT,
    Array,
    Boolean,
    Generator,
    Narrow,
    Number,
    Record,
    Shape,
    Symbol,
    Type,
    Union,
    join,
)
from rtedu.compiler.types.layouts import CAPACITY, ITEM, ITEMS, LENGTH, Layout

_PLAIN: dict[Type, Any] = {FLOAT: np.float64, INT: np.int64}


class Lasting:
    """The copies of objects that cannot change, such as spheres, which later pictures use again."""

    def __init__(self, heap: Heap) -> None:
        self.strings = dict(heap.strings)
        self.kept: list[Any] = []  # with the originals, so that their ids are not reused
        self.size = self.limit = 0
        frozen = {layout for layout in heap.layouts.values() if _is_frozen(layout.cls)}
        while thawed := {
            layout
            for layout in frozen
            if not all(_lasts(fact.type, frozen) for fact in layout.fields.values())
        }:
            frozen -= thawed
        self.addresses: dict[Layout, dict[int, int]] = {layout: {} for layout in frozen}

    @property
    def is_cluttered(self) -> bool:
        """Whether it has grown so much since its first picture that most of it may be unused."""
        self.limit = self.limit or 2 * self.size + 10_000
        return self.size > self.limit


def _is_frozen(cls: type) -> bool:
    options = vars(cls).get("__dataclass_params__")
    return issubclass(cls, tuple) or bool(options and options.frozen)


def _lasts(typ: Type, frozen: set[Layout]) -> bool:
    return all(
        _is_frozen(option.cls) and all(_lasts(field, frozen) for field in option.fields)
        if isinstance(option, Record)
        else option in frozen or not isinstance(option, Layout | Array | Generator)
        for option in typ.options
    )


class Snapshot:
    """The memory lasts as long as this does. Raises Misfit if an object is of a new type."""

    def __init__(
        self,
        heap: Heap,
        lasting: Lasting,
        roots: Sequence[tuple[Any, Type, Any]],
        generator_index: Callable[[Any], int],
    ) -> None:
        self._generator_index = generator_index
        self._heap, self._lasting, self._strings = heap, lasting, lasting.strings
        self._kept: list[Any] = []
        self._addresses = dict(lasting.addresses)
        self._waiting: list[tuple[Layout, list[Any], np.ndarray]] = []
        try:
            words = [self._encode(typ, [value], (place, 0)) for value, typ, place in roots]
            for batch in self._waiting:  # which grows as it is read
                self._fill(*batch)
        except (Restart, OverflowError):
            raise Misfit from None
        self.roots = np.hstack(words)[0]
        del self._addresses, self._heap

    def original(self, address: int) -> Any:
        """The object that was copied to `address`, for this picture."""
        for _, objects, rows in self._waiting:
            if 0 <= (place := (address - rows.ctypes.data) // rows.strides[0]) < len(objects):
                return objects[place]

    def _keep(self, array: np.ndarray, layout: Layout | None = None) -> int:
        (self._lasting.kept if layout in self._lasting.addresses else self._kept).append(array)
        return array.ctypes.data

    def _encode(self, typ: Type, values: Sequence[Any], place: Place) -> np.ndarray:
        """A row of words for each value."""
        if typ in _PLAIN and set(map(type, values)) <= {typ.cls}:  # the common case, done quickly
            return np.array(values, _PLAIN[typ]).view(np.int64)[:, None]
        rows = np.zeros((len(values), len(typ.words)), np.int64)
        options = {option.family: option for option in typ.options}
        for form, (indices, members) in self._heap.groups(values, place).items():
            option = options.get(form if isinstance(form, Shape) else form.family)
            if option is None or (isinstance(form, Type) and join(option, form) is not option):
                raise Misfit
            places: Sequence[int] = range(len(option.words))
            if isinstance(typ, Union):
                rows[indices, 0], places = self._heap.tag(option), typ.places(option.words)
            for where, words in zip(places, self._columns(option, members, place), strict=True):
                rows[indices, where] = words
        return rows

    def _columns(self, typ: Type, values: Sequence[Any], place: Place) -> list[Any]:
        if isinstance(typ, Number):
            words = [np.array(values, np.int64 if typ.real is False else float).view(np.int64)]
            for bit, cls in (typ.real, (float, np.floating)), (typ.numpy, np.generic):
                if bit is None:
                    words.append(np.array([isinstance(value, cls) for value in values]))
            return words
        if typ.cls is np.float32:
            return [np.array(values, float).view(np.int64)]
        if typ is BIG:
            return list(np.array([*map(BIG.encode, values)], np.int64).T)
        if typ.cls is np.uint64:
            return [np.array(values, np.uint64).view(np.int64)]
        if isinstance(typ, Boolean | Narrow):
            return [values]
        if isinstance(typ, Symbol):
            codes = {value: self._heap.symbol(value, self._strings) for value in set(values)}
            return [list(map(codes.__getitem__, values))]
        if isinstance(typ, Generator):
            return [list(map(self._generator_index, values))]
        if isinstance(typ, Array):
            return list(np.array([[self._array(each), 0, *each.shape] for each in values]).T)
        if isinstance(typ, Record):
            return [
                words
                for name, field in zip(typ.shape.names, typ.fields, strict=True)
                for words in self._encode(field, classes.column(typ.cls, name, values), place).T
            ]
        return [self._place(typ, values)] if isinstance(typ, Layout) else []

    def _array(self, array: np.ndarray) -> int:
        """The address of a contiguous copy, or of the array itself if that is read-only."""
        copy = True if array.flags.writeable else None
        return self._keep(np.array(array, array.dtype.type, order="C", copy=copy))

    def _place(self, layout: Layout, objects: Sequence[Any]) -> list[int]:
        known = self._addresses.setdefault(layout, {})
        if new := {id(each): each for each in objects if id(each) not in known}:
            rows = np.zeros((len(new), layout.size), np.int64)
            start = self._keep(rows, layout)
            if layout in self._lasting.addresses:
                self._lasting.kept.append(new)
                self._lasting.size += sum(map(len, new.values())) if layout.sequence else len(new)
            known.update(zip(new, range(start, start + rows.nbytes, 8 * layout.size), strict=True))
            self._waiting.append((layout, list(new.values()), rows))
        return list(map(known.__getitem__, map(id, objects)))

    def _fill(self, layout: Layout, objects: list[Any], rows: np.ndarray) -> None:
        for name, fact in layout.fields.items():
            words = self._encode(fact.type, *self._heap.column(layout, name, objects))
            if layout.sequence and name == ITEM:
                lengths = np.array(list(map(len, objects)))
                rows[:, LENGTH] = rows[:, CAPACITY] = lengths
                starts = np.cumsum(lengths) - lengths
                rows[:, ITEMS] = self._keep(words, layout) + 8 * words.shape[1] * starts
            else:
                first = layout.offset(name)
                rows[:, first : first + words.shape[1]] = words
