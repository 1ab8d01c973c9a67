"""The lessons' diagrams and plots. Each function returns a Picture that displays itself."""

from rtedu.figures.designs import groups_in_groups, hit_and_shape, number_or_class, two_names
from rtedu.figures.facets import masking, microfacets, plastic_and_metal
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
from rtedu.figures.maps import bumps_and_normals
from rtedu.figures.matrices import matrix_columns, two_spaces
from rtedu.figures.noises import two_noises
from rtedu.figures.plots import convergence, curves, points, riemann_and_random
from rtedu.figures.rays import boxes, camera, nearest_hit, ray_and_sphere
from rtedu.figures.textures import four_texels, running_sums, sky_map
from rtedu.figures.triangles import blended_normals, lamp_patch, plane_and_quad, splits

__all__ = [
    "basis", "blended_normals", "boxes", "bumps_and_normals", "camera", "color_filter",
    "convergence", "curves", "directions", "discs", "equal_slices", "fog_paths", "four_texels",
    "groups_in_groups", "hit_and_shape", "lambert", "lamp_cone", "lamp_patch", "masking",
    "matrix_columns", "microfacets", "nearest_hit", "number_or_class", "plane_and_quad",
    "plastic_and_metal", "points", "random_paths", "ray_and_sphere", "reflection",
    "reflection_terms", "refraction", "riemann_and_random", "ring_field", "running_sums",
    "shadow_ray", "sky_map", "solid_angle", "splits", "thin_lens", "two_names", "two_noises",
    "two_spaces",
]  # fmt: skip
