"""Machine code on disk. A file's name is a hash of all that went into it, so none is stale."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from rtedu.engine.writing import write_whole

MOST_BYTES = 64 * 2**20  # beyond this, what was used longest ago is deleted


def folder() -> Path:
    return Path(os.environ.get("RTEDU_CACHE") or user_cache_path("rtedu", appauthor=False)) / "code"


def fetch(recipe: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives for this `recipe`. A file that is spoilt, or cannot be kept, costs time."""
    name = hashlib.sha256(recipe.encode(errors="backslashreplace")).hexdigest()
    path = folder() / f"{name}.bin"

    def seal(code: bytes) -> bytes:
        return hashlib.sha256(name.encode() + code).digest()

    with suppress(OSError):
        contents = path.read_bytes()
        if contents[:32] == seal(code := contents[32:]):
            with suppress(OSError):
                os.utime(path)
            return code
    code = make()
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(path, seal(code), code)
        _trim(path.parent)
    return code


def _trim(directory: Path) -> None:
    room = MOST_BYTES
    files = [(path.stat(), path) for path in directory.glob("*.bin")]
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        if (room := room - status.st_size) < 0:
            path.unlink(missing_ok=True)
