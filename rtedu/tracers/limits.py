"""What the lessons' tracers cannot draw, so that a render can say so."""

from typing import Any

from rtedu.engine.language import later, tr, translated
from rtedu.scene import Scene
from rtedu.tracers import BY_NAME

FEATURES = {
    "spheres": later("the light of glowing spheres"),
    "lamps": later("the light of glowing quads, meshes, textures and models"),
    "points": later("the light of point lamps and suns"),
    "spots": later("the beams of spot lamps"),
    "glass": later("glass"),
    "roughness": later("rough mirrors and rough glass"),
    "materials": later("materials other than diffuse, mirror and glass"),
    "holes": later("the holes in the shadows of shapes with alpha"),
    "fog": later("fog"),
    "environment": later("the picture of the sky"),
}
DRAWS = {
    "normals": FEATURES.keys() - {"fog"},  # these two show no light, so they miss none
    "flat": FEATURES.keys() - {"fog"},
    **dict.fromkeys(("diffuse", "mirror", "first_path", "uniform_path"), {"holes"}),
    "whitted": {"spheres", "lamps", "glass"},
    "direct": {"spheres", "points", "holes"},
    "mis_path": {"spheres", "lamps", "points", "glass", "holes"},
    "path": FEATURES.keys(),
}


def notices(scene: Scene, tracer: Any) -> list[str]:
    """What of `scene` one of the library's tracers passes over. A learner's own may use it all."""
    tracer = getattr(tracer, "func", tracer)
    name = next((name for name, known in BY_NAME.items() if known is tracer), None)
    if name is None:
        return []
    features, found = scene._traits.features, list(scene._traits.idle)
    if scene.camera.focus is not None and not scene.camera.aperture:
        found.append(tr("the camera's focus does nothing while its aperture is 0"))
    features = features | ({"environment"} if scene.environment else set())
    if missed := [key for key in FEATURES if key in features and key not in DRAWS[name]]:
        found.append(
            tr(
                "tracers.{name} cannot draw all of this scene, as tracers.path can. It lacks: "
                "{missed}",
                name=name,
                missed="; ".join(translated(FEATURES[key]) for key in missed),
            )
        )
    return found
