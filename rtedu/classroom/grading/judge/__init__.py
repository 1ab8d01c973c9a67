"""The process that decides the marks. It holds the checks, and runs no student's code."""
