"""The lessons' demonstrations. Each is one call, and makes one point."""

from importlib import import_module
from typing import Any

__all__ = [
    "color_pickers", "depth_limit", "focus", "fog_density", "fresnel_floor", "gamma_split",
    "grey_ramp", "hemisphere_points", "integrand", "jointed_lamp", "lamp_size", "light_direction",
    "matching_pdf", "matrix_order", "model_material", "normal_map", "own_classes", "pi_darts",
    "pixel_ray", "point_sets", "rough_lobe", "search_cost", "shadow_offset", "sky_samples",
    "smooth_normals", "sphere_tracing", "squashed_normals", "sun_strength", "toy_town",
    "triangle_weights", "two_estimators", "veach_plates", "whitted_glass",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Load only the demonstration that is asked for, since scipy and matplotlib load slowly."""
    if name not in __all__:
        raise AttributeError(f"module 'rtedu.demos' has no attribute {name!r}")
    return getattr(import_module(f"rtedu.demos.{name}_demo"), name)


def __dir__() -> list[str]:
    return __all__
