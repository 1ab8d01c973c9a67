"""Compiled forms of the built-in functions, the standard library, NumPy and rtedu's BVH."""
