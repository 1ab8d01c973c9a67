"""What the studio and the inspector call shapes and materials."""

from typing import Any

from rtedu.geometry import Material, Quad, Sphere
from rtedu.mesh import Mesh


def shape_name(shape: Any) -> str:
    """A learner's own goes by the name of its class."""
    names: dict[type, str] = {Sphere: "sphere", Quad: "quad", Mesh: "mesh"}
    return names.get(type(shape), type(shape).__name__)


def material_name(material: Any) -> str:
    return material.name.lower() if isinstance(material, Material) else type(material).__name__
