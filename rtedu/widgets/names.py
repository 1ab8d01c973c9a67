"""What the studio and the inspector call shapes and materials."""

from typing import Any

from rtedu import (
    Material,
    Mesh,
    MetallicRoughness,
    Model,
    PointLight,
    Quad,
    Sphere,
    SpotLight,
    Sun,
    Transmissive,
)
from rtedu.engine.language import tr


def shape_name(shape: Any) -> str:
    """A learner's own goes by the name of its class."""
    names: dict[type, str] = {Sphere: tr("sphere"), Quad: tr("quad"), Mesh: tr("mesh")}
    names |= {
        Model: tr("model"),
        PointLight: tr("point lamp"),
        SpotLight: tr("spot lamp"),
        Sun: tr("sun"),
    }
    return names.get(type(shape), type(shape).__name__)


def material_name(material: Any) -> str:
    if isinstance(material, MetallicRoughness):
        return tr("metal") if material.metallic > 0.5 else tr("plastic")
    if isinstance(material, Transmissive):
        return tr("clear plastic")
    if not isinstance(material, Material):
        return type(material).__name__
    names = {
        Material.DIFFUSE: tr("diffuse"),
        Material.MIRROR: tr("mirror"),
        Material.GLASS: tr("glass"),
        Material.FOG: tr("fog"),
    }
    return names[material]
