"""The lessons' demonstrations. Each is one call, and makes one point."""

from rtedu.demos.color_pickers_demo import color_pickers
from rtedu.demos.depth_limit_demo import depth_limit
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
from rtedu.demos.search_cost_demo import search_cost
from rtedu.demos.shadow_offset_demo import shadow_offset
from rtedu.demos.two_estimators_demo import two_estimators
from rtedu.demos.whitted_glass_demo import whitted_glass

__all__ = [
    "color_pickers", "depth_limit", "gamma_split", "grey_ramp", "hemisphere_points", "integrand",
    "lamp_size", "light_direction", "matching_pdf", "pi_darts", "pixel_ray", "point_sets",
    "search_cost", "shadow_offset", "two_estimators", "whitted_glass",
    "own_classes",
]  # fmt: skip
