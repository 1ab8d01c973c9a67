"""Checks as students get them: with results on record where the course has reference functions."""
