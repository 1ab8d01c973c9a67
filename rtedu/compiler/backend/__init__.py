"""From LLVM's text to machine code, and its cache on disk."""
