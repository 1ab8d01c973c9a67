"""The course in other forms."""
