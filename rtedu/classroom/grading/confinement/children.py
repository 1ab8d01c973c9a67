"""Let a confined notebook use `multiprocessing`, and stop the processes that it has started."""

import _multiprocessing  # type: ignore[import-not-found]
import ctypes
import mmap
import multiprocessing
import os
import sys
from collections.abc import Callable
from typing import Any

_SemLock: Any = _multiprocessing.SemLock
_pages: list[mmap.mmap] = []  # a semaphore lasts as long as its page


class _Unnamed(_SemLock):
    """A semaphore in memory that forks share. A named one would be a file in /dev/shm."""

    def __new__(cls, kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
        _pages.append(page := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
        return _SemLock._rebuild(address, kind, maximum, None)


def allow_children(ask_to_signal: Callable[[int, int], None]) -> None:
    """Before Linux 6.12 it may signal only itself, so it asks for its children to be signalled."""
    if sys.platform != "linux":
        return
    from multiprocessing import heap

    multiprocessing.set_start_method("fork", force=True)
    vars(_multiprocessing).update(SemLock=_Unnamed)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    real_kill = os.kill

    def kill(pid: int, signal: int) -> None:
        try:
            real_kill(pid, signal)
        except PermissionError:
            if pid <= 0 or os.getpgid(pid) != os.getpgid(0):
                raise
            ask_to_signal(pid, signal)

    vars(os).update(kill=kill)
