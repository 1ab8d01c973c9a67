"""The hierarchy's two tests as vector instructions, with one sphere or box in each lane."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rtedu.engine.hierarchy import PADDING, WIDE
from rtedu.engine.jit.structs import FLOAT, HIERARCHY, INT, RAY, VEC3, get_field

_SINGLE, _DOUBLE = ir.FloatType(), ir.DoubleType()
_HALF, _WORD, _BITS = ir.IntType(32), ir.IntType(64), ir.IntType(WIDE)
_LANES, _HALVES = ir.VectorType(_DOUBLE, WIDE), ir.VectorType(_HALF, WIDE)


class _Lanes:
    """Eight floats in a register, with operators that emit the code for them."""

    def __init__(self, builder: Any, value: Any) -> None:
        if isinstance(value, float):
            value = _LANES([value] * WIDE)
        elif not isinstance(value.type, ir.VectorType):
            first = builder.insert_element(ir.VectorType(value.type, WIDE)(None), value, _WORD(0))
            value = builder.shuffle_vector(first, first, _HALVES(None))
        self.builder, self.value = builder, value

    def __add__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fadd(self.value, other.value))

    def __sub__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fsub(self.value, other.value))

    def __mul__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fmul(self.value, other.value))

    def test(self, relation: str, other: "_Lanes") -> Any:
        return self.builder.fcmp_ordered(relation, self.value, other.value)

    def where(self, condition: Any, otherwise: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.select(condition, self.value, otherwise.value))

    def least(self) -> tuple[Any, Any]:
        """The smallest value, and the first lane that holds it. No lane may be NaN."""
        name = f"vector.reduce.fmin.v{WIDE}f64"
        value = _llvm(self.builder, name, _DOUBLE, self.value, fastmath=("nnan", "nsz"))
        holders = self.builder.bitcast(self.test("==", _Lanes(self.builder, value)), _BITS)
        return value, self.builder.cttz(self.builder.zext(holders, _WORD), cgutils.true_bit)

    def nearly_least(self, among: Any) -> Any:
        """The lane with about the least of these 32-bit floats, whose signs are ignored."""
        builder = self.builder
        # Such floats sort as their bits do, and the lowest bits can carry the lane's number.
        keys = builder.and_(builder.bitcast(self.value, _HALVES), _HALVES([2**31 - WIDE] * WIDE))
        keys = builder.select(among, keys, _HALVES([-1] * WIDE))
        keys = builder.or_(keys, _HALVES(list(range(WIDE))))
        least = _llvm(builder, f"vector.reduce.umin.v{WIDE}i32", _HALF, keys)
        return builder.and_(builder.zext(least, _WORD), _WORD(WIDE - 1))


def _llvm(builder: Any, name: str, returns: Any, *args: Any, **options: Any) -> Any:
    kind = ir.FunctionType(returns, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, args, **options)


def _place(builder: Any, hierarchy: Any, table: str, item: Any, index: Any) -> Any:
    start = builder.extract_value(get_field(builder, HIERARCHY, hierarchy, table), 0)
    return builder.gep(builder.bitcast(start, item.as_pointer()), [index])


def _row(builder: Any, hierarchy: Any, table: str, item: Any, first: Any, offset: Any) -> _Lanes:
    place = _place(builder, hierarchy, table, ir.VectorType(item, WIDE), builder.add(first, offset))
    return _Lanes(builder, builder.load(place, align=4))


def _dot(a: list[_Lanes], b: list[_Lanes]) -> _Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@intrinsic
def _test_group(context: Any, hierarchy: Any, group: Any, ray: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        hierarchy, group, ray = args
        first = builder.mul(group, _WORD(4))
        *center, radius = (
            _row(builder, hierarchy, "balls", _DOUBLE, first, _WORD(k)) for k in range(4)
        )
        origin, direction = (
            [_Lanes(builder, builder.extract_value(ray, [part, axis])) for axis in range(3)]
            for part in range(2)
        )
        zero, never = _Lanes(builder, 0.0), _Lanes(builder, math.inf)

        # As in hit_sphere. A miss makes the root NaN, which fails both comparisons.
        offset = [o - c for o, c in zip(origin, center, strict=True)]
        a, b = _dot(direction, direction), _dot(direction, offset)
        discriminant = b * b - a * (_dot(offset, offset) - radius * radius)
        root = _Lanes(builder, _llvm(builder, f"sqrt.v{WIDE}f64", _LANES, discriminant.value))
        near, far = zero - b - root, root - b
        t, lane = near.where(near.test(">", zero), far.where(far.test(">", zero), never)).least()

        member = builder.add(builder.mul(group, _WORD(WIDE)), lane)
        index = builder.load(_place(builder, hierarchy, "members", _WORD, member))
        found = builder.fcmp_ordered("<", t, _DOUBLE(math.inf))
        t = builder.select(found, builder.fdiv(t, builder.extract_element(a.value, _WORD(0))), t)
        return cgutils.make_anonymous_struct(builder, [t, builder.select(found, index, _WORD(-1))])

    return types.Tuple([FLOAT, INT])(HIERARCHY, INT, RAY), emit


@intrinsic
def _test_boxes(
    context: Any,
    hierarchy: Any,
    node: Any,
    children: Any,
    origin: Any,
    inverse_direction: Any,
    limit: Any,
) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        hierarchy, node, children, origin, inverse_direction, limit = args
        first = builder.mul(node, _WORD(6))

        def single(value: Any, stretch: float = 1.0) -> _Lanes:
            return _Lanes(builder, builder.fptrunc(builder.fmul(value, _DOUBLE(stretch)), _SINGLE))

        # All rounding is outweighed: the ray enters a little early, and leaves a little late.
        enter, leave = _Lanes(builder, _SINGLE(0)), single(limit, 1 + PADDING)
        for axis in range(3):
            start, scale = (
                builder.extract_value(vector, axis) for vector in (origin, inverse_direction)
            )
            backwards = builder.fcmp_ordered("<", scale, _DOUBLE(0))
            low, high = _WORD(axis), _WORD(axis + 3)
            near, far = (
                _row(builder, hierarchy, "boxes", _SINGLE, first, builder.select(backwards, *walls))
                for walls in ((high, low), (low, high))
            )
            slack = builder.fmul(start, _DOUBLE(PADDING))
            slack = _llvm(builder, "copysign.f64", _DOUBLE, slack, scale)
            near = (near - single(builder.fadd(start, slack))) * single(scale)
            far = (far - single(builder.fsub(start, slack))) * single(scale, 1 + PADDING)
            enter = enter.where(enter.test(">", near), near)
            leave = leave.where(leave.test("<", far), far)

        inside = enter.test("<=", leave)
        inside = builder.and_(inside, builder.bitcast(builder.trunc(children, _BITS), inside.type))
        lane = enter.nearly_least(inside)
        entered = builder.zext(builder.bitcast(inside, _BITS), _WORD)
        others = builder.and_(entered, builder.not_(builder.shl(_WORD(1), lane)))
        lane = builder.select(builder.icmp_signed("==", entered, others), _WORD(-1), lane)
        return context.make_tuple(builder, signature.return_type, [lane, others])

    return types.UniTuple(INT, 2)(HIERARCHY, INT, INT, VEC3, VEC3, FLOAT), emit


def test_group(self: Any, group: int, ray: Any) -> Any:
    return _test_group(self, group, ray)


def test_boxes(
    self: Any, node: int, children: int, origin: Any, inverse_direction: Any, limit: float
) -> Any:
    return _test_boxes(self, node, children, origin, inverse_direction, limit)
