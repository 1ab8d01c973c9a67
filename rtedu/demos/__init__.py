"""The lessons' demonstrations. Each is one call, and makes one point."""

from rtedu.demos.color_pickers_demo import color_pickers
from rtedu.demos.depth_limit_demo import depth_limit
from rtedu.demos.focus_demo import focus
from rtedu.demos.fog_density_demo import fog_density
from rtedu.demos.fresnel_floor_demo import fresnel_floor
from rtedu.demos.gamma_split_demo import gamma_split
from rtedu.demos.grey_ramp_demo import grey_ramp
from rtedu.demos.hemisphere_points_demo import hemisphere_points
from rtedu.demos.integrand_demo import integrand
from rtedu.demos.jointed_lamp_demo import jointed_lamp
from rtedu.demos.lamp_size_demo import lamp_size
from rtedu.demos.light_direction_demo import light_direction
from rtedu.demos.matching_pdf_demo import matching_pdf
from rtedu.demos.matrix_order_demo import matrix_order
from rtedu.demos.model_material_demo import model_material
from rtedu.demos.normal_map_demo import normal_map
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
from rtedu.demos.squashed_normals_demo import squashed_normals
from rtedu.demos.sun_strength_demo import sun_strength
from rtedu.demos.toy_town_demo import toy_town
from rtedu.demos.triangle_weights_demo import triangle_weights
from rtedu.demos.two_estimators_demo import two_estimators
from rtedu.demos.veach_plates_demo import veach_plates
from rtedu.demos.whitted_glass_demo import whitted_glass

__all__ = [
    "color_pickers", "depth_limit", "focus", "fog_density", "fresnel_floor", "gamma_split",
    "grey_ramp", "hemisphere_points", "integrand", "jointed_lamp", "lamp_size", "light_direction",
    "matching_pdf", "matrix_order", "model_material", "normal_map", "own_classes", "pi_darts",
    "pixel_ray", "point_sets", "rough_lobe", "search_cost", "shadow_offset", "sky_samples",
    "smooth_normals", "sphere_tracing", "squashed_normals", "sun_strength", "toy_town",
    "triangle_weights", "two_estimators", "veach_plates", "whitted_glass",
]  # fmt: skip
