"""Examine, copy and time the functions and classes that a learner wrote."""
