"""NumPy's arrays and functions."""
