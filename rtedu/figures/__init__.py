"""The lessons' diagrams and plots. Each function returns a Picture that displays itself."""

from rtedu.figures.designs import groups_in_groups, hit_and_shape, number_or_class, two_names
from rtedu.figures.facets import masking, microfacets
from rtedu.figures.fields import ring_field
from rtedu.figures.hemisphere import basis, directions, equal_slices, solid_angle
from rtedu.figures.lens_and_fog import discs, fog_paths, thin_lens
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
    "basis", "boxes", "camera", "color_filter", "convergence", "curves", "directions", "discs",
    "equal_slices", "fog_paths", "groups_in_groups", "hit_and_shape", "lambert", "lamp_cone",
    "masking", "microfacets", "nearest_hit", "number_or_class", "points", "random_paths",
    "ray_and_sphere", "reflection", "reflection_terms", "refraction", "riemann_and_random",
    "ring_field", "shadow_ray", "solid_angle", "thin_lens", "two_names",
]  # fmt: skip
