"""Intrinsics for making one of rtedu's shapes during a sample, and for its other set-up code."""

from typing import Any

from rtedu.compiler.ir.builder import INTRINSICS, Builder, intrinsic_for
from rtedu.compiler.types.values import NOTHING, Value
from rtedu.engine import surfaces, validation, watching
from rtedu.engine.shape_base import ShapeBase

# A scene need not be told of a change to a shape, since compiled code never changes shared ones.
INTRINSICS[watching.notice] = lambda ir, shape, name: NOTHING


@intrinsic_for(validation.set_fields)
def _set_fields(ir: Builder, thing: Value, /, **values: Value) -> Value:
    for name, value in values.items():
        ir.apply(object.__setattr__, thing, name, value)
    return NOTHING


@intrinsic_for(ShapeBase.__init__)
def _initialise(ir: Builder, shape: Value, /, *values: Value, **named: Value) -> Value:
    keys = ir.program.class_attribute(shape.type.cls, "_keys")
    given = dict(zip(keys, values, strict=False)) | named
    if len(given) < len(values) + len(named) or not given.keys() <= keys.keys():
        ir.fail()
    _set_fields(ir, shape, **given)
    return ir.apply(ir.apply(getattr, shape, "__post_init__"))


@intrinsic_for(surfaces.check_keys)
def _check_keys(ir: Builder, shape: Value, /) -> Value:
    if surfaces.new_defaults(shape.type.cls):
        ir.refuse(shape, "__init__")
    for key, check in vars(surfaces)["_checks"](shape.type.cls).items():
        _set_fields(
            ir, shape, **{key: ir.apply(ir.constant(check), key, ir.apply(getattr, shape, key))}
        )
    return ir.apply(_check_fog, shape)


def _check_fog(shape: Any) -> None:
    if shape._is_fog and (max(shape.emission) > 0 or shape.texture is not None):
        raise ValueError
