"""A value during compilation: its kind, the LLVM operands that hold it, and what else is known."""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

from rtedu.compiler.types.kinds import (
    BOOL,
    INT,
    NONE,
    UNSET,
    Constant,
    Kind,
    Record,
    Shape,
    Union,
    one_of,
)

UNKNOWN: Any = object()


class Value:
    __slots__ = ("kind", "parts", "known", "narrows", "display", "_fields")

    def __init__(self, kind: Kind, parts: Iterable[str] = (), known: Any = UNKNOWN) -> None:
        self.kind: Any = kind
        self.parts = tuple(parts)
        self.known = kind.value if isinstance(kind, Constant) else known  # the object itself
        # For a truth value: what was tested, and its options if this is true and if it is false.
        self.narrows: tuple[Value, Sequence[Kind], Sequence[Kind]] | None = None
        self.display: Sequence[Value] | None = None  # the items, for a list that is being written
        self._fields: Sequence[Value] | None = None

    @property
    def part(self) -> str:
        return self.parts[0]

    @property
    def fields(self) -> Sequence["Value"]:
        """Those of a record."""
        if self._fields is None:
            parts = iter(self.parts)
            self._fields = [Value(f, [next(parts) for _ in f.types]) for f in self.kind.fields]
        return self._fields

    def narrowed(self, options: Sequence[Kind]) -> "Value":
        """The same value, where it is certain to be one of these `options` of its union."""
        kind = one_of(options)
        if kind is self.kind:
            return self
        tag = int(isinstance(kind, Union))
        places = self.kind.places(kind.types[tag:])
        return Value(kind, [*self.parts[:tag], *(self.parts[place] for place in places)])

    def typed(self) -> list[str]:
        return [f"{t} {part}" for t, part in zip(self.kind.types, self.parts, strict=True)]


def record(shape: Shape, fields: Sequence[Value]) -> Value:
    kind = Record(shape, *(field.kind for field in fields))
    made = Value(kind, [part for field in fields for part in field.parts])
    made._fields = fields
    if shape.cls is tuple and all(field.known is not UNKNOWN for field in fields):
        made.known = tuple(field.known for field in fields)
    if shape.cls is slice and all(field.known is not UNKNOWN for field in fields):
        made.known = slice(*(field.known for field in fields))
    return made


def indexed(cls: type, count: int) -> Shape:
    return Shape(cls, tuple(range(count)))


def tuple_of(*items: Value) -> Value:
    return record(indexed(tuple, len(items)), items)


def double(number: float) -> str:
    return f"0x{struct.pack('>d', number).hex()}"


def whole(number: int) -> Value:
    return Value(INT, [str(number)], number)


def boolean(bit: str | bool) -> Value:
    bit = str(bit).lower() if isinstance(bit, bool) else bit
    return Value(BOOL, [bit], {"true": True, "false": False}.get(bit, UNKNOWN))


def itself(thing: Any) -> Value:
    return Value(Constant(thing))


NOTHING, MISSING = Value(NONE), Value(UNSET)
TRUE, FALSE = boolean(True), boolean(False)
