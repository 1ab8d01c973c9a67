"""Bounding volume hierarchies (BVHs), which let a ray pass by most shapes without testing them."""
