"""Read a function's bytecode, and follow its control flow."""
