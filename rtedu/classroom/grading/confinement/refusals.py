"""Name the accesses that confinement refuses, and refuse Python's own writes where there is none.

A notebook can get around this hook, but not around the system's confinement.
"""

import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from rtedu.classroom.grading.confinement.libraries import hidden
from rtedu.engine.language import later, tr, translated

WRITES, REMOVES, CHANGES = later("write {path}"), later("delete {path}"), later("change {path}")
# For each event: the places of its paths and of its descriptor for a folder, and what it does.
CHANGING = {
    "os.chmod": ([0], 2, CHANGES),
    "os.chown": ([0], 3, CHANGES),
    "os.link": ([0, 1], 2, WRITES),
    "os.mkdir": ([0], 2, WRITES),
    "os.remove": ([0], 1, REMOVES),
    "os.rename": ([0, 1], 2, CHANGES),
    "os.rmdir": ([0], 1, REMOVES),
    "os.symlink": ([1], 2, WRITES),
    "os.truncate": ([0], None, CHANGES),
    "os.utime": ([0], 3, CHANGES),
    "shutil.rmtree": ([0], 1, REMOVES),
    "sqlite3.connect": ([0], None, WRITES),
    "_winapi.CopyFile2": ([1], None, WRITES),
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
READING = "open", "os.listdir", "os.scandir"
NETWORK = "socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"
# Libraries look around in these as they load, and do without what they cannot read.
SYSTEM = "/dev", "/etc", "/private/etc", "/proc", "/sys", "/usr", "/Library", "/System"
DRAFT = re.compile(r"[/\\]\.rtedu-\w+\.tmp$")  # a file is written under such a name at first
COMPLAINT = re.compile(r"(?m)^.*(?:Permission denied|Operation not permitted).*")
_view: list[tuple[str, ...]] = []  # what may be read, the holes in that, and where imports look


def watch(folder: Path, readable: Sequence[Path] | None, refused: Callable[[str], None]) -> None:
    """For the rest of this process. `readable` is None if the system does not confine it."""
    own, devnull = _prefixes([folder]), os.path.abspath(os.devnull)
    if readable is not None:
        known, holes = _prefixes([folder, *readable, *SYSTEM]), _prefixes(hidden())
        _view[:] = known, holes, _prefixes(sys.path)

    def refuse(action: str, path: str) -> None:
        refused(translated(action).format(path=DRAFT.sub("", path)))
        raise PermissionError(errno.EACCES, tr("Outside the notebook's own folder"), path)

    def outside(file: Any, follow: bool) -> str:
        if file is None or isinstance(file, int) or file == ":memory:":
            return ""
        parent, name = os.path.split(path := os.path.abspath(os.fsdecode(file)))
        real = _real(path) if follow else os.path.join(_real(parent), name)
        return "" if (real + os.sep).startswith(own) or devnull in (path, real) else path

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in CHANGING:
            places, descriptor, action = CHANGING[event]
            for place in places if descriptor is None or args[descriptor] in (None, -1) else ():
                path = outside(args[place], follow=action is not REMOVES)
                # `makedirs` tries to make folders that are there already.
                if path and not (event == "os.mkdir" and os.path.isdir(path)):
                    refuse(action, path)
        elif event == "open" and args[2] & WRITING:
            if path := outside(args[0], follow=True):
                refuse(WRITES, path)
        elif readable is None:
            return
        elif event in READING:
            if (path := outside(args[0], follow=True)) and is_closed(path):
                refused(tr("read {path}", path=path))
                # So the notebook does what it does on a machine that lacks its author's file.
                raise FileNotFoundError(errno.ENOENT, tr("Outside the notebook's own folder"), path)
        elif event in NETWORK:
            address = args[1] if event in NETWORK[:2] else args[0]
            host = address[0] if isinstance(address, tuple) else address
            refused(tr("connect to {host}", host=host))
        elif event in ("os.kill", "os.killpg") and args[1] and not _is_own(args[0]):
            refused(tr("signal another process"))

    sys.addaudithook(hook)


def is_closed(path: Any) -> bool:
    """Whether there is such a file or folder, and confinement keeps it from being read."""
    if not _view or not os.path.exists(path):
        return False
    (known, holes, searched), [real] = _view, _prefixes([os.fsdecode(path)])
    return real not in searched and (real.startswith(holes) or not real.startswith(known))


def complaints(errors: str) -> list[str]:
    """The refusals that the programs which a notebook started have written of."""
    return [
        tr("run a program, which said: {said}", said=said) for said in COMPLAINT.findall(errors)
    ]


def _real(path: str | Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _prefixes(paths: Iterable[str | Path]) -> tuple[str, ...]:
    return tuple(os.path.join(_real(path), "") for path in paths)


def _is_own(pid: int) -> bool:
    try:
        return sys.platform != "win32" and os.getpgid(abs(pid)) == os.getpgid(0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
