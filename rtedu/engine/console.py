"""Printing, and keeping a learner's prints out of the way."""

import io
import sys


class Discard(io.TextIOBase):
    """Where a learner's prints go when there would be one for every ray."""

    def write(self, text: str) -> int:
        return len(text)


def say(*lines: str) -> None:
    """Print. An old console may have no π or ×, which is no reason to fail."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))
