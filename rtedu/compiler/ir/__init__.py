"""A program's functions, and writing LLVM's text for them."""
