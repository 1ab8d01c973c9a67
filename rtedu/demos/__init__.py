"""The lessons' demonstrations. Each is one call, and makes one point."""

from rtedu.demos.color_pickers_demo import color_pickers
from rtedu.demos.depth_limit_demo import depth_limit
from rtedu.demos.focus_demo import focus
from rtedu.demos.fog_density_demo import fog_density
from rtedu.demos.gamma_split_demo import gamma_split
from rtedu.demos.grey_ramp_demo import grey_ramp
from rtedu.demos.hemisphere_points_demo import hemisphere_points
from rtedu.demos.integrand_demo import integrand
from rtedu.demos.lamp_size_demo import lamp_size
from rtedu.demos.light_direction_demo import light_direction
from rtedu.demos.matching_pdf_demo import matching_pdf
from rtedu.demos.own_classes_demo import own_classes
from rtedu.demos.pi_darts_demo import pi_darts
from rtedu.demos.pixel_ray_demo import pixel_ray
from rtedu.demos.point_sets_demo import point_sets
from rtedu.demos.rough_lobe_demo import rough_lobe
from rtedu.demos.search_cost_demo import search_cost
from rtedu.demos.shadow_offset_demo import shadow_offset
from rtedu.demos.sky_samples_demo import sky_samples
from rtedu.demos.smooth_normals_demo import smooth_normals
from rtedu.demos.sphere_tracing_demo import sphere_tracing
from rtedu.demos.sun_strength_demo import sun_strength
from rtedu.demos.triangle_weights_demo import triangle_weights
from rtedu.demos.two_estimators_demo import two_estimators
from rtedu.demos.veach_plates_demo import veach_plates
from rtedu.demos.whitted_glass_demo import whitted_glass

__all__ = [
    "color_pickers", "depth_limit", "focus", "fog_density", "gamma_split", "grey_ramp",
    "hemisphere_points", "integrand", "lamp_size", "light_direction", "matching_pdf", "own_classes",
    "pi_darts", "pixel_ray", "point_sets", "rough_lobe", "search_cost", "shadow_offset",
    "sky_samples", "smooth_normals", "sphere_tracing", "sun_strength", "triangle_weights",
    "two_estimators", "veach_plates", "whitted_glass",
]  # fmt: skip
