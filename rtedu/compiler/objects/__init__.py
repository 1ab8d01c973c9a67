"""Python's object model: numbers, calls, attributes, operators, sequences and dicts."""
