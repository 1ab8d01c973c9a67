"""The part of grading that runs in a kernel, beside the student's code."""
