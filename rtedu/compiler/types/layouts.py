"""Objects that live in memory and travel as addresses, and facts that grow as code is compiled."""

from typing import Any

from rtedu.compiler.types.lattice import NEVER, POINTER, Record, Shape, Type, join

# An object's first word says whether it was made during the sample, and so may be changed.
# A sequence goes on with these three.
LENGTH, CAPACITY, ITEMS = 1, 2, 3
ITEM = "<item>"  # the one field of a sequence, which stands for all of its items


class Fact:
    """A type that can only widen. Code that was compiled for a narrower one is compiled again."""

    def __init__(self) -> None:
        self.type: Type = NEVER
        self.readers: dict[Any, None] = {}

    def read(self, unit: Any) -> Type:
        self.readers[unit] = None
        return self.type

    def widen(self, typ: Type) -> None:
        if (wider := join(self.type, typ)) is not self.type:
            self.type = wider
            self.notify()

    def notify(self) -> None:
        for unit in self.readers:
            unit.stale = True


class Layout(Type):
    """The objects of one class, or the sequences from one place. It has only the fields in use."""

    interned = False
    words = (POINTER,)

    def __init__(self, shape: Shape, serial: int, sequence: bool) -> None:
        self.shape, self.cls, self.sequence = shape, shape.cls, sequence
        self.order = f"layout {serial:06}"
        self.fields: dict[Any, Fact] = {}
        self.instances: dict[int, Any] = {}  # those that were there before the picture, by id
        self.made: dict[Record, None] = {}  # the fields that new ones start with
        self.allocated = False  # whether any are made during a sample
        self.membership = Fact()  # of `fields`

    def offset(self, name: Any) -> int:
        """In words. This holds only once the whole program is compiled."""
        names = list(self.fields)
        return 1 + sum(len(self.fields[n].type.words) for n in names[: names.index(name)])

    @property
    def size(self) -> int:
        return 4 if self.sequence else 1 + sum(len(f.type.words) for f in self.fields.values())
