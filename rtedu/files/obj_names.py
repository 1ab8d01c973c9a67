"""The names in an OBJ file: of its objects, its materials and its MTL files."""

from contextlib import suppress

import numpy as np


class Names:
    """Follows the lines that name objects, materials and MTL files."""

    def __init__(self) -> None:
        self.labels, self.libraries = {("", ""): 0}, list[str]()
        self._now = {"o": "", "g": "", "usemtl": ""}
        self._label = 0

    def follow(self, lines: list[str], kinds: np.ndarray) -> np.ndarray:
        """The number of the label that holds at each line."""
        places = np.flatnonzero(np.isin(kinds.astype("U2"), ("o ", "g ", "us", "mt")))
        labels, now = [self._label], self._now
        for place in places.tolist():
            word, _, rest = lines[place].partition(" ")
            rest = decoded(rest.strip().encode(errors="surrogateescape"))
            if word == "mtllib":
                self.libraries += [rest] * (rest not in self.libraries)
            elif word in now:
                now |= {"g": "", word: rest} if word == "o" else {word: rest}
            label = now["g"] or now["o"], now["usemtl"]
            labels.append(self.labels.setdefault(label, len(self.labels)))
        self._label = labels[-1]
        return np.array(labels, np.int32)[np.searchsorted(places, np.arange(len(lines)), "right")]


def decoded(text: bytes) -> str:
    """Names are in UTF-8, or else in the code page of a Japanese or a Western Windows."""
    for encoding in "utf-8-sig", "cp932":
        with suppress(UnicodeDecodeError):
            return text.decode(encoding)
    return text.decode("cp1252", "replace")
