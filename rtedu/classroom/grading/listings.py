"""The files in a folder or a zip, each with a function that reads it. Nothing is unpacked."""

import io
import os
import unicodedata
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from rtedu.engine.language import tr

MAX_ENTRIES, MAX_FILE_MB, MAX_ZIP_MB = 20_000, 200, 2_000

Parts = tuple[str, ...]  # of a path
Read = Callable[[], bytes]  # called late, so that a class is never in memory at once
Files = dict[Parts, Read]
Listing = dict[Parts, Read | None]  # a folder has None


def list_folder(root: Path, depth: int = 100) -> Listing:
    """What is in `root`, and up to `depth` folders further down."""
    listing: Listing = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not _is_litter(name)]
        for path in sorted(Path(folder, name) for name in folders + files if not _is_litter(name)):
            parts = parts_of(path.relative_to(root).as_posix())
            listing[parts] = None if path.is_dir() else partial(read_file, path)
        if len(Path(folder).relative_to(root).parts) == depth:
            folders.clear()
    return listing


def read_file(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_FILE_MB * 10**6:
        raise ValueError(
            tr("it is not an ordinary file of at most {max_file_mb} MB", max_file_mb=MAX_FILE_MB)
        )
    return path.read_bytes()


def list_zip(source: Path | io.BytesIO, encoding: str | None = None) -> Listing:
    """`encoding` is for the names that the zip does not mark as UTF-8."""
    try:
        archive = zipfile.ZipFile(source, metadata_encoding=encoding)
    except (zipfile.BadZipFile, NotImplementedError):
        raise ValueError(tr("this is neither a folder nor a whole zip file")) from None
    except (UnicodeError, LookupError):
        raise ValueError(
            tr(
                "the names in the zip cannot be read as {encoding}. Give their encoding, as "
                "in --zip-encoding cp932 for a zip from Japanese Windows",
                encoding=encoding,
            )
        ) from None
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise ValueError(
            tr("the zip has more entries than the limit, {max_entries:,}", max_entries=MAX_ENTRIES)
        )
    if sum(entry.file_size for entry in entries) > MAX_ZIP_MB * 10**6:
        raise ValueError(
            tr("the zip unpacks to a size over the limit, {max_zip_mb:,} MB", max_zip_mb=MAX_ZIP_MB)
        )
    listing: Listing = {}
    for entry in entries:
        name = entry.filename.replace("\\", "/")
        parts = parts_of(name)
        if PureWindowsPath(name).anchor or ".." in parts:
            raise ValueError(tr("the zip has a path that escapes it: {name!r}", name=name))
        if entry.file_size > MAX_FILE_MB * 10**6:
            raise ValueError(
                tr(
                    "the zip has a file over the size limit, {max_file_mb} MB: {name!r}",
                    max_file_mb=MAX_FILE_MB,
                    name=name,
                )
            )
        if parts and not any(map(_is_litter, parts)):
            listing[parts] = None if name.endswith("/") else partial(archive.read, entry)
    return listing


def list_inner_zip(read_zip: Read) -> Files:
    """A student's own zip. Its names may be in any encoding, and are taken as zipfile has them."""
    inside = list_zip(io.BytesIO(read_zip()))
    return {parts: partial(_read_inside, read_zip, parts) for parts in inside if inside[parts]}


def _read_inside(read_zip: Read, parts: Parts) -> bytes:
    read = list_zip(io.BytesIO(read_zip()))[parts]
    return read() if read else b""


def parts_of(path: str) -> Parts:
    """macOS stores ガ as カ and a mark. Composed, it is the name that everyone else types."""
    return PurePosixPath(unicodedata.normalize("NFC", path)).parts


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "site-packages")
