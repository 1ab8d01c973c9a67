"""Compile a plain Python tracer with Numba. No other part of rtedu imports Numba.

structs, memory, operators     teach Numba rtedu's types
library, lanes, trigonometry   compiled forms of what is missing, or too slow as written
snapshot                       freezes a function with its helpers and the globals they read
bytecode, rewrite              let ordinary Python past Numba
guards                         the checks that make compiled code safe for a beginner
functions                      compiles each function once for each set of argument types
pipeline                       drives Numba's compiler, and links the results
kernel                         the loop over pixels and samples
"""

from rtedu.engine.jit import library, operators  # noqa: F401  (importing registers them with Numba)
from rtedu.engine.jit.functions import Uncompilable
from rtedu.engine.jit.kernel import Kernel

__all__ = ["Kernel", "Uncompilable"]
