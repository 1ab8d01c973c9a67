"""See what happened to one pixel: any tracer is run again in plain Python, and watched."""

from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.replay import Inspection, inspect_pixel
from rtedu.inspector.widget import Inspector, inspect_rays

__all__ = ["Inspection", "Inspector", "TracedRay", "inspect_pixel", "inspect_rays"]
