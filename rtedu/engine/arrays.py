"""Arrays that compiled code can use where they lie."""

from typing import Any

import numpy as np

CACHE_LINE, HUGE_PAGE = 64, 2**21


def read_only(values: np.ndarray, dtype: Any = None) -> np.ndarray:
    """`values`, contiguous and locked. Pass an array that nobody else holds."""
    array = np.ascontiguousarray(values, dtype)
    array.flags.writeable = False
    return array


def aligned(values: np.ndarray, dtype: Any) -> np.ndarray:
    """A locked copy that starts a cache line, so that no row of eight numbers straddles two."""
    size = values.size * np.dtype(dtype).itemsize
    # NumPy asks for huge pages from 4 MB up, and they spare a large tree most of its page walks.
    unit = HUGE_PAGE if size > HUGE_PAGE // 8 else CACHE_LINE
    memory = np.empty(size + 2 * unit, np.uint8)
    start = -memory.ctypes.data % unit
    array = memory[start : start + size].view(dtype).reshape(values.shape)
    array[...] = values
    memory.flags.writeable = False
    return read_only(array)
