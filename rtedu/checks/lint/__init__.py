"""Slips of Python that can be read off a wrong answer's source. They never change a mark."""
