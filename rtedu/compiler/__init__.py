"""Compile a plain Python tracer, from its bytecode and the objects that it reads, with LLVM.

`kernel` is the way in, and importing it loads LLVM. docs/internals/compiler.md explains the rest.
"""
