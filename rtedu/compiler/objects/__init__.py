"""What each step of the bytecode means: Python's numbers, calls, attributes and containers."""
