"""How rtedu's classes are laid out in compiled code.

Small ones travel by value. Spheres and scenes stay in NumPy arrays and travel as bare addresses,
so that a ray never touches a reference count; whoever runs the code keeps the arrays alive.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.cpython import slicing
from numba.extending import lower_builtin, models, register_model

from rtedu.camera import Camera, Viewport
from rtedu.engine.hierarchy import Hierarchy
from rtedu.geometry import Hit, Material, Ray, Sphere
from rtedu.knob import Knob
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

FLOAT, INT, BOOL = types.float64, types.int64, types.boolean


class Struct(types.Type):
    """The compiled form of the class `cls`: these fields, and its methods."""

    def __init__(self, cls: type, **fields: types.Type) -> None:
        self.cls, self.fields = cls, fields
        super().__init__(f"{cls.__name__}({', '.join(map(str, fields.values()))})")


class Value(Struct):
    """A struct that is passed by value."""

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        """`hit and hit.t < 1` is a truth value, or None."""
        return BOOL if self == HIT and isinstance(other, types.Boolean) else None


class Record(Struct):
    """A struct that is passed by its address. Every field is a multiple of eight bytes long."""


class Vector(Value, types.IterableType):
    # Numba merges a function's return types in order of this, and otherwise in no fixed order.
    # A list and an array have no common type unless a Vec3 comes first.
    bitwidth = -1

    @property
    def iterator_type(self) -> types.Type:
        return types.UniTupleIter(TRIPLE)

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        """A variable that is a Vec3 on one path and `0` or `(0, 0, 0)` on another is a Vec3."""
        return self if is_vector_like(other) else None


class Table(Value, types.IterableType):
    """A read-only sequence."""

    def __init__(self, item: types.Type) -> None:
        self.item = item
        self.cls, self.fields = Sequence, {"_start": types.voidptr, "_size": INT}
        types.Type.__init__(self, f"Table({item})")

    @property
    def iterator_type(self) -> types.Type:
        return Cursor(self)


class Cursor(types.SimpleIteratorType):
    def __init__(self, table: Table) -> None:
        self.fields = {"table": table, "index": types.EphemeralPointer(INT)}
        super().__init__(f"Cursor({table})", table.item)


TRIPLE = types.UniTuple(FLOAT, 3)
VEC3 = Vector(Vec3, x=FLOAT, y=FLOAT, z=FLOAT)
RAY = Value(Ray, origin=VEC3, direction=VEC3)
SPHERE = Record(
    Sphere,
    center=VEC3,
    radius=FLOAT,
    color=VEC3,
    material=types.IntEnumMember(Material, INT),
    emission=VEC3,
    ior=FLOAT,
    transparency=FLOAT,
)
HIT = Value(Hit, t=FLOAT, position=VEC3, normal=VEC3, inside=BOOL, sphere=SPHERE, index=INT)
CAMERA = Value(Camera, position=VEC3, look_at=VEC3, fov=FLOAT, up=VEC3)
VIEWPORT = Value(Viewport, eye=VEC3, corner=VEC3, across=VEC3, down=VEC3)
HIERARCHY = Record(
    Hierarchy, members=Table(INT), balls=Table(FLOAT), boxes=Table(types.float32), first_group=INT
)
SCENE = Record(
    Scene, spheres=Table(SPHERE), lights=Table(INT), hierarchy=HIERARCHY, camera=CAMERA, sky=VEC3
)
RNG = Record(Rng, _state=INT, _point=INT, _shuffled=INT)
NUMBER_KNOB, VECTOR_KNOB = Record(Knob, value=FLOAT), Record(Knob, value=VEC3)
WHOLE_KNOB = Record(Knob, _float=FLOAT, _y=FLOAT, _z=FLOAT, value=INT)

CONSTRUCTED = {struct.cls: struct for struct in (VEC3, RAY, HIT)}


def is_number(kind: types.Type) -> bool:
    return isinstance(kind, types.Integer | types.Float | types.Boolean)


def is_vector_like(kind: types.Type) -> bool:
    """Whether `kind` may stand in for a Vec3. Arrays and lists have their length checked later."""
    if isinstance(kind, types.BaseTuple):
        return len(kind) == 3 and all(map(is_number, kind))
    if isinstance(kind, types.List) or (isinstance(kind, types.Array) and kind.ndim == 1):
        return is_number(kind.dtype)
    return kind == VEC3 or is_number(kind)


@register_model(Value)
@register_model(Vector)
@register_model(Table)
@register_model(Cursor)
class _ValueModel(models.StructModel):
    def __init__(self, manager: Any, kind: Value) -> None:
        super().__init__(manager, kind, list(kind.fields.items()))


@register_model(Record)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Record) -> None:
        fields = [manager[field].get_value_type() for field in kind.fields.values()]
        super().__init__(manager, kind, ir.LiteralStructType(fields).as_pointer())


def add_typing(function: Callable[..., Any], typer: Callable[..., Any]) -> None:
    """Let `typer(*argument types)` give `function` a signature, or None to pass."""

    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            return typer(*args)


def get_field(builder: Any, kind: Struct, value: Any, name: str) -> Any:
    place = list(kind.fields).index(name)
    if isinstance(kind, Record):
        return builder.load(cgutils.gep_inbounds(builder, value, 0, place))
    return builder.extract_value(value, place)


# Tables as sequences


def _address(context: Any, builder: Any, kind: Table, table: Any, index: Any) -> Any:
    item = context.get_value_type(kind.item)
    pointer = item if isinstance(kind.item, Record) else item.as_pointer()
    return builder.gep(builder.bitcast(builder.extract_value(table, 0), pointer), [index])


def _item(context: Any, builder: Any, kind: Table, table: Any, index: Any) -> Any:
    address = _address(context, builder, kind, table, index)
    return address if isinstance(kind.item, Record) else builder.load(address)


def _type_getitem(sequence: types.Type, index: types.Type) -> Any:
    if isinstance(sequence, Table | Vector) and isinstance(index, types.Integer):
        return sequence.iterator_type.yield_type(sequence, INT)
    if isinstance(sequence, Table) and index == types.slice2_type:
        return sequence(sequence, index)
    return None


add_typing(len, lambda sequence: INT(sequence) if isinstance(sequence, Table | Vector) else None)
add_typing(operator.getitem, _type_getitem)


@lower_builtin(len, Table)
def _table_len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(operator.getitem, Table, INT)
def _table_getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, index = args
    size = builder.extract_value(table, 1)
    index = builder.select(cgutils.is_neg_int(builder, index), builder.add(index, size), index)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
        context.call_conv.return_user_exc(builder, IndexError)
    return _item(context, builder, signature.args[0], table, index)


@lower_builtin(operator.getitem, Table, types.SliceType)
def _table_slice(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = context.make_helper(builder, signature.args[1], args[1])
    slicing.fix_slice(builder, span, builder.extract_value(args[0], 1))
    start = _address(context, builder, signature.args[0], args[0], span.start)
    fields = builder.bitcast(start, cgutils.voidptr_t), slicing.get_slice_length(builder, span)
    return cgutils.make_anonymous_struct(builder, fields)


@lower_builtin("getiter", Table)
def _table_getiter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, context.get_constant(INT, 0))
    return cgutils.make_anonymous_struct(builder, [args[0], index])


@lower_builtin("iternext", Cursor)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _table_iternext(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    table, counter = cgutils.unpack_tuple(builder, args[0], 2)
    index = builder.load(counter)
    valid = builder.icmp_signed("<", index, builder.extract_value(table, 1))
    result.set_valid(valid)
    with builder.if_then(valid):
        result.yield_(_item(context, builder, signature.args[0].fields["table"], table, index))
        builder.store(cgutils.increment_index(builder, index), counter)
