"""Lesson 17: the three values of the metallic-roughness material."""

from rtedu import Camera, Environment, MetallicRoughness, Scene, Sphere, Vec3, assets, tracers
from rtedu.engine.language import tr
from rtedu.widgets.controls import picker, slider
from rtedu.widgets.live_view import Live


def model_material() -> Live:
    """One ball in a studio."""
    studio, camera = Environment(assets.studio()), Camera(Vec3(0, 2.4, 6), Vec3(0, 0.9, 0), 24)
    floor = Sphere(Vec3(0, -1000, 0), 1000, Vec3(0.2, 0.2, 0.2))

    def ball(color: Vec3, metallic: float, roughness: float) -> Scene:
        shape = Sphere(Vec3(0, 1, 0), 1, color, MetallicRoughness(metallic, roughness))
        return Scene([floor, shape], camera, environment=studio)

    controls = {
        "color": picker(tr("Base colour"), Vec3(0.5, 0.02, 0.01)),
        "metallic": slider(tr("Metallic"), 0, 0, 1, 0.1),
        "roughness": slider(tr("Roughness"), 0.2, 0, 1, 0.05),
    }
    alt = tr("A ball that changes from plastic to metal, and from polished to dull")
    return Live(ball, tracers.path, controls, 440, 320, alt=alt, sampler="sobol")
