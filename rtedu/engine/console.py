"""Printing, and keeping a learner's prints out of the way."""

import io
import sys
from collections.abc import Collection, Sequence
from functools import cache
from itertools import starmap, zip_longest


class Discard(io.TextIOBase):
    """Where a learner's prints go when there would be one for every ray."""

    def write(self, text: str) -> int:
        return len(text)


def say(*lines: str) -> None:
    """Print. An old console may have no π or ×, which is no reason to fail."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))


def tell(notice: str) -> None:
    """Print something that the user should know, apart from the program's own output."""
    print(notice, file=sys.stderr, flush=True)


@cache
def tell_once(notice: str) -> None:
    """`tell`, unless this process has told the same before, as for each frame of an animation."""
    tell(notice)


def columns(text: str) -> int:
    """How wide a terminal shows `text`. A Japanese character takes two columns."""
    from wcwidth import wcwidth

    return sum(max(0, wcwidth(character)) for character in text)


def table(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """Lines whose columns line up. Those with their numbers in `right` are set to the right."""
    widths = [max(map(columns, column)) for column in zip_longest(*rows, fillvalue="")]

    def padded(place: int, cell: str) -> str:
        room = " " * (widths[place] - columns(cell))
        return room + cell if place in right else cell + room

    return ["  ".join(starmap(padded, enumerate(row))).rstrip() for row in rows]
