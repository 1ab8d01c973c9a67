"""What a confined process may read: Python, its packages, and the system's own libraries."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import rtedu
from rtedu.courses.built_in import COURSE

# A prefix such as /usr may also hold a class's work, in /usr/src, so only these parts are read.
IN_PREFIX = "bin", "lib", "lib64", "libexec", "share", "Python", "Resources", "pyvenv.cfg"
SYSTEM_PREFIXES = "/", "/usr", "/usr/local", "/opt/homebrew", "/opt/local"
SYSTEM = (
    "/dev/random", "/dev/urandom", "/dev/zero", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime",
    "/etc/mime.types", "/etc/os-release", "/gnu/store", "/nix/store", "/proc/cpuinfo",
    "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/var/cache/fontconfig",
    # macOS, and where Homebrew keeps the libraries that its Python is linked to.
    "/Library/Apple", "/Library/Fonts", "/System/Library", "/System/Volumes/Preboot/Cryptexes",
    "/opt/homebrew/Cellar", "/private/etc/apache2/mime.types", "/private/var/db/timezone",
    "/usr/local/Cellar",
)  # fmt: skip
PACKAGE = Path(rtedu.__file__).resolve().parent


def libraries() -> list[Path]:
    """The files and folders, with no link in their paths."""
    prefixes = sys.prefix, sys.base_prefix, sys.base_exec_prefix
    found = [Path(prefix, part) for prefix in prefixes for part in IN_PREFIX]
    found += [Path(p, part) for p in SYSTEM_PREFIXES for part in IN_PREFIX[:4]]
    found += map(Path, ("/usr/share", "/usr/local/share", sys.executable, *SYSTEM))
    found += map(Path, filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)))
    found += [PACKAGE, *filter(_has_installed, map(Path, sys.path)), *loose_packages()]
    return sorted({path.resolve() for path in found if path.is_absolute() and os.path.exists(path)})


def loose_packages() -> list[Path]:
    """Those in a checkout on the path. Whatever else is in a checkout is no library."""
    prefixes = sys.prefix, sys.base_prefix
    entries = [Path(entry) for entry in sys.path if os.path.isabs(entry) and os.path.isdir(entry)]
    return [
        marker.parent
        for entry in entries
        if not _has_installed(entry) and not any(entry.is_relative_to(p + "/lib") for p in prefixes)
        for marker in entry.glob("*/__init__.py")
        if marker.parent.name not in ("solutions", "tests")
    ]


def _has_installed(folder: Path) -> bool:
    return folder.name in ("site-packages", "dist-packages") or any(folder.glob("*.dist-info"))


def hidden() -> list[Path]:
    """What lies among the libraries, and may not be read. A wheel has the course inside it."""
    return [COURSE.resolve() / name for name in ("solutions", "translations")]


def without(path: Path, holes: list[Path]) -> Iterator[Path]:
    """The fewest files and folders that make up `path`, but for the `holes` in it."""
    if not any(hole.is_relative_to(path) for hole in holes):
        yield path
    elif path not in holes:
        for child in path.iterdir():
            yield from () if child.is_symlink() else without(child, holes)
