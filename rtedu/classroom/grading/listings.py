"""The files in a folder or a zip, each with a function that reads it. Nothing is unpacked."""

import io
import os
import unicodedata
import zipfile
from collections.abc import Callable
from functools import lru_cache, partial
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


def list_zip(source: Path | io.BytesIO, encoding: str) -> Listing:
    """`encoding` is for names that are not UTF-8. macOS writes those without saying so."""
    for each in "utf-8", encoding:
        try:
            return _listing(zipfile.ZipFile(source, metadata_encoding=each))
        except (zipfile.BadZipFile, NotImplementedError):
            raise ValueError(tr("this is neither a folder nor a whole zip file")) from None
        except UnicodeError:
            continue
    raise UnicodeError(wrong_encoding(encoding))


def wrong_encoding(encoding: str) -> str:
    return tr(
        "the names in the zip cannot be read as {encoding}. Give their encoding, as "
        "in --zip-encoding cp932 for a zip from Japanese Windows",
        encoding=encoding,
    )


def _listing(archive: zipfile.ZipFile) -> Listing:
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


def list_inner_zip(read_zip: Read, encoding: str) -> tuple[Files, bool]:
    """A student's own zip, and whether its names are garbled. Its notebooks are read even so."""
    try:
        inside, garbled = _inner_listing(read_zip, encoding), False
    except UnicodeError:
        inside, garbled = _inner_listing(read_zip, encoding := "cp437"), True
    files = (parts for parts in inside if inside[parts])
    return {parts: partial(_read_inside, read_zip, encoding, parts) for parts in files}, garbled


@lru_cache(maxsize=1)  # so that one zip at a time is in memory
def _inner_listing(read_zip: Read, encoding: str) -> Listing:
    return list_zip(io.BytesIO(read_zip()), encoding)


def _read_inside(read_zip: Read, encoding: str, parts: Parts) -> bytes:
    read = _inner_listing(read_zip, encoding)[parts]
    return read() if read else b""


def parts_of(path: str) -> Parts:
    """macOS stores ガ as カ and a mark. Composed, it is the name that everyone else types."""
    return PurePosixPath(unicodedata.normalize("NFC", path)).parts


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "site-packages")
