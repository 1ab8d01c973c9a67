"""Check the keys that every shape has, and the classes that a learner brings."""

from dataclasses import fields
from functools import cache
from os import PathLike
from typing import Any

from rtedu.engine import validation
from rtedu.engine.language import tr
from rtedu.materials import Material
from rtedu.textures import ImageTexture
from rtedu.vector import Vec3

_NAMED = {key: material for material in Material for key in (material.name, str(material.value))}
_METHODS = ("evaluate", "sample", "pdf")


def settle(shape: Any) -> None:
    """Turn what was typed for a shape's surface, and for its Vec3 fields, into checked values."""
    for name in _vector_fields(shape.__class__):
        object.__setattr__(shape, name, validation.vector(name, getattr(shape, name)))
    validation.settle(
        shape,
        color=validation.color("color", shape.color),
        material=_material(shape.material),
        emission=validation.vector("emission", shape.emission, low=0),
        ior=validation.positive("ior", shape.ior),
        transparency=validation.number("transparency", shape.transparency, 0, 1),
        texture=None if shape.texture is None else _texture(shape.texture),
        roughness=validation.number("roughness", shape.roughness, 0, 1),
        density=validation.number("density", shape.density, low=0),
    )
    if shape.material is Material.FOG and (max(shape.emission) > 0 or shape.texture is not None):
        raise ValueError(tr("fog has no surface, so it can have neither an emission nor a texture"))


@cache
def _vector_fields(kind: Any) -> list[str]:
    vectors = (field.name for field in fields(kind) if field.type in (Vec3, "Vec3") and field.init)
    return [name for name in vectors if name not in ("color", "emission")]


def _material(value: Any) -> Any:
    """A material from its member, its number or its name in any case, or an object as it is."""
    if isinstance(value, Material):
        return value
    _refuse_class("material", value)
    missing = [name for name in _METHODS if not hasattr(value, name)]
    if hasattr(value, "scatter") or not missing:
        return value
    if (name := str(value).strip().upper()) in _NAMED:
        return _NAMED[name]
    if type(value).__module__ in ("builtins", "numpy"):
        raise ValueError(
            tr('material must be "diffuse", "mirror", "glass" or "fog", not {value!r}', value=value)
        )
    raise TypeError(
        tr(
            "{kind} has no method {missing}: a material needs evaluate, sample and pdf, or "
            "else scatter",
            kind=type(value).__name__,
            missing=missing[0],
        )
    )


def _texture(value: Any) -> Any:
    _refuse_class("texture", value)
    if hasattr(value, "color_at"):
        return value
    if isinstance(value, str | PathLike) or hasattr(value, "__array__"):
        return ImageTexture(value)
    raise ValueError(
        tr(
            "texture must be a picture's file name, an Image, or an object with a method "
            "color_at(u, v, point), not {value!r:.60}",
            value=value,
        )
    )


def _refuse_class(key: str, value: Any) -> None:
    if isinstance(value, type):
        raise TypeError(
            tr(
                "{key} must be an object and not a class: write {kind}(...)",
                key=key,
                kind=value.__name__,
            )
        )
