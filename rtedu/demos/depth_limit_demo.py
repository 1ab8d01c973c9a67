"""Lesson 03: each further bounce fills in one more reflection of a reflection."""

from rtedu import Knob, Ray, Rng, Scene, Vec3, load_scene, tracers
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live

LIMIT = Knob(0)


def _tracer(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    return tracers.mirror(scene, ray, rng, depth, int(LIMIT.value))


def depth_limit() -> Live:
    """Two facing mirrors, with a slider for the depth beyond which a ray returns black."""
    controls = {LIMIT: slider(tr("Depth limit"), 1, 0, 12)}
    alt = tr("Two mirror balls that reflect each other, black where the depth limit is reached")
    return Live(load_scene("facing_mirrors"), _tracer, controls, samples=16, alt=alt)
