"""Write a file so that a failure, such as a full disk, leaves the one that was there."""

import io
import itertools
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, cast

RETRY_WAITS = 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1  # seconds


class _Stream(io.BufferedIOBase):
    """A file with no descriptor to give out. A library that has one may miss a short write."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.error: OSError | None = None  # which a library may pass on in words of its own

    def write(self, data: Any) -> int:
        try:
            return self._file.write(data)
        except OSError as error:
            self.error = error
            raise

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)

    def writable(self) -> bool:
        return True


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[BinaryIO]:
    """Gives a file to write. Only if the block ends well does it take the place of `path`."""
    with _draft(path) as (draft, target):
        with draft.open("wb") as file:
            stream = _Stream(file)
            try:
                yield cast(BinaryIO, stream)
            finally:
                if stream.error:
                    raise stream.error
            if draft != target:
                file.flush()
                os.fsync(file.fileno())
        if draft != target:
            if target.exists():
                shutil.copymode(target, draft)
            _replace(draft, target)


def _replace(draft: Path, target: Path) -> None:
    """On Windows, a virus scanner or OneDrive may hold either file open for a moment."""
    for wait in RETRY_WAITS:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(wait)
    os.replace(draft, target)


def write_whole(path: str | PathLike[str], *contents: str | bytes | memoryview) -> None:
    """Make `path` hold all of `contents`, with text in UTF-8, or else leave it as it was."""
    with replacing(path) as file:
        for part in contents:
            file.write(part.encode(errors="replace") if isinstance(part, str) else part)


def ensure_writable(path: str | PathLike[str]) -> None:
    """Raise now the OSError that writing to `path` would raise after a long wait."""
    with _draft(path) as (draft, target):
        if draft != target:
            draft.write_bytes(b"\0")


@contextmanager
def _draft(path: str | PathLike[str]) -> Iterator[tuple[Path, Path]]:
    """A name to write under, which is gone afterwards, and the file that it is to replace."""
    target = Path(os.path.realpath(Path(path).expanduser()))  # a link stays a link
    special = target.exists() and not target.is_file()  # a pipe or a device cannot be swapped
    draft = target if special else target.with_name(f".rtedu-{secrets.token_hex(6)}.tmp")
    try:
        if target.exists() and not special:
            target.open("r+b").close()  # swapping would get round a file's being read-only
        yield draft, target
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft), str(target)):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if not special and draft.exists():
            draft.unlink()


def unused(path: Path) -> Path:
    """`path`, or if there is such a file, the same with a number."""
    numbered = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not os.path.lexists(each))
