"""The lessons' diagrams and plots. Each function returns a Picture that displays itself."""

from rtedu.figures.designs import groups_in_groups, hit_and_shape, number_or_class, two_names
from rtedu.figures.hemisphere import basis, directions, equal_slices, solid_angle
from rtedu.figures.light import (
    color_filter,
    lambert,
    lamp_cone,
    random_paths,
    reflection,
    reflection_terms,
    refraction,
    shadow_ray,
)
from rtedu.figures.plots import convergence, curves, points, riemann_and_random
from rtedu.figures.rays import boxes, camera, nearest_hit, ray_and_sphere

__all__ = [
    "basis", "boxes", "camera", "color_filter", "convergence", "curves", "directions",
    "equal_slices", "lambert", "lamp_cone", "nearest_hit", "points", "random_paths",
    "ray_and_sphere", "reflection", "reflection_terms", "refraction", "riemann_and_random",
    "shadow_ray", "solid_angle",
    "groups_in_groups", "hit_and_shape", "number_or_class", "two_names",
]  # fmt: skip
