"""The search of a BVH, with vector instructions for eight boxes or shapes at once."""
