"""Threads whose stacks have a known size, which compiled code needs in order to stay within it."""

import threading
from collections.abc import Callable
from typing import Any

SMALLEST, LARGEST = 4 * 2**20, 128 * 2**20  # bytes. Windows charges for the whole of each stack
RESERVED = 2**19  # bytes of each stack, for the interpreter and the C library

_starting = threading.Lock()


def start(work: Callable[[], Any], size: int) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True, name="rtedu")
    vars(thread)["stack_bytes"] = size
    with _starting:
        usual = threading.stack_size(size)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


def call(work: Callable[[], int], size: int) -> int:
    """Call `work` on a stack of at least `size` bytes: this thread's own, if it is that large."""
    if getattr(threading.current_thread(), "stack_bytes", 0) >= size:
        return work()
    results: list[int] = []
    start(lambda: results.append(work()), size).join()
    return results[0]
