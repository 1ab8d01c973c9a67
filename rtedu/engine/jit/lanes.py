"""The hierarchy's two tests as vector instructions, with one sphere or box in each lane."""

import math

from rtedu.engine.hierarchy import PADDING, WIDE, Hierarchy
from rtedu.engine.jit.builder import Builder, native
from rtedu.engine.jit.kinds import FLOAT, INT
from rtedu.engine.jit.numbers import INFINITY, as_double, as_word, llvm
from rtedu.engine.jit.values import Value, double, tuple_of

_BITS, _HALVES = f"<{WIDE} x i1>", f"<{WIDE} x i32>"


class Lanes:
    """Eight numbers in a register, with operators that emit the code for them."""

    def __init__(self, ir: Builder, scalar: str, name: str) -> None:
        self.ir, self.scalar, self.name, self.type = ir, scalar, name, f"<{WIDE} x {scalar}>"

    @classmethod
    def all(cls, ir: Builder, scalar: str, number: str) -> "Lanes":
        kind = f"<{WIDE} x {scalar}>"
        first = ir.let(f"insertelement {kind} poison, {scalar} {number}, i64 0")
        text = f"shufflevector {kind} {first}, {kind} poison, {_HALVES} zeroinitializer"
        return cls(ir, scalar, ir.let(text))

    @classmethod
    def row(cls, ir: Builder, scalar: str, table: Value, index: str) -> "Lanes":
        """Row `index` of an array that is taken for rows of eight. It is not checked."""
        kind = f"<{WIDE} x {scalar}>"
        place = ir.let(f"getelementptr {kind}, ptr {table.part}, i64 {index}")
        return cls(ir, scalar, ir.let(f"load {kind}, ptr {place}, align 4, !invariant.load !0"))

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def _with(self, operation: str, other: "Lanes") -> "Lanes":
        return Lanes(self.ir, self.scalar, self.ir.let(f"{operation} {self}, {other.name}"))

    def __add__(self, other: "Lanes") -> "Lanes":
        return self._with("fadd", other)

    def __sub__(self, other: "Lanes") -> "Lanes":
        return self._with("fsub", other)

    def __mul__(self, other: "Lanes") -> "Lanes":
        return self._with("fmul", other)

    def test(self, relation: str, other: "Lanes") -> str:
        return self.ir.let(f"fcmp o{relation} {self}, {other.name}")

    def where(self, test: str, otherwise: "Lanes") -> "Lanes":
        return Lanes(
            self.ir, self.scalar, self.ir.let(f"select {_BITS} {test}, {self}, {otherwise}")
        )

    def least(self) -> tuple[str, str]:
        """The smallest double, and the first lane that holds it. No lane may be NaN."""
        ir, name = self.ir, f"llvm.vector.reduce.fmin.v{WIDE}f64"
        ir.program.declarations[f"declare double @{name}({self.type})"] = None
        value = ir.let(f"call nnan nsz double @{name}({self})")
        holders = _as_set(ir, self.test("eq", Lanes.all(ir, "double", value)))
        return value, ir.extern("i64", "llvm.cttz.i64", f"i64 {holders}", "i1 true")

    def nearly_least(self, among: str) -> str:
        """The lane with about the least of these 32-bit floats, whose signs are ignored."""
        ir = self.ir
        # Such floats sort as their bits do, and the lowest bits can carry the lane's number.
        keys = ir.let(f"bitcast {self} to {_HALVES}")
        keys = ir.let(f"and {_HALVES} {keys}, splat (i32 {2**31 - WIDE})")
        keys = ir.let(f"select {_BITS} {among}, {_HALVES} {keys}, {_HALVES} splat (i32 -1)")
        keys = ir.let(f"or {_HALVES} {keys}, <{', '.join(f'i32 {k}' for k in range(WIDE))}>")
        least = ir.extern("i32", f"llvm.vector.reduce.umin.v{WIDE}i32", f"{_HALVES} {keys}")
        return ir.let(f"and i64 {ir.let(f'zext i32 {least} to i64')}, {WIDE - 1}")


def _as_set(ir: Builder, test: str) -> str:
    return ir.let(f"zext i{WIDE} {ir.let(f'bitcast {_BITS} {test} to i{WIDE}')} to i64")


def _axes(ir: Builder, vector: Value) -> list[str]:
    return [as_double(ir, ir.apply(getattr, vector, axis)) for axis in "xyz"]


def _dot(a: list[Lanes], b: list[Lanes]) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@native(Hierarchy.test_group)
def _test_group(ir: Builder, hierarchy: Value, group: Value, ray: Value) -> Value:
    balls, members = (ir.apply(getattr, hierarchy, name) for name in ("balls", "members"))
    first = ir.let(f"mul i64 {as_word(ir, group)}, 4")
    *center, radius = (
        Lanes.row(ir, "double", balls, ir.let(f"add i64 {first}, {k}")) for k in range(4)
    )
    origin, direction = (
        [Lanes.all(ir, "double", x) for x in _axes(ir, ir.apply(getattr, ray, name))]
        for name in ("origin", "direction")
    )
    zero, never = (Lanes.all(ir, "double", double(x)) for x in (0, math.inf))

    # As in hit_sphere. A miss makes the root NaN, which fails both comparisons.
    offset = [o - c for o, c in zip(origin, center, strict=True)]
    a, b = _dot(direction, direction), _dot(direction, offset)
    discriminant = b * b - a * (_dot(offset, offset) - radius * radius)
    root = Lanes(ir, "double", ir.extern(a.type, f"llvm.sqrt.v{WIDE}f64", str(discriminant)))
    near, far = zero - b - root, root - b
    t, lane = near.where(near.test("gt", zero), far.where(far.test("gt", zero), never)).least()

    member = ir.let(f"add i64 {ir.let(f'mul i64 {as_word(ir, group)}, {WIDE}')}, {lane}")
    index = ir.load(INT, members.part, member, ", !invariant.load !0").part
    found = ir.let(f"fcmp olt double {t}, {INFINITY}")
    scaled = ir.let(f"fdiv double {t}, {ir.let(f'extractelement {a}, i64 0')}")
    t, index = ir.select(found, "double", scaled, t), ir.select(found, "i64", index, "-1")
    return tuple_of(Value(FLOAT, [t]), Value(INT, [index]))


@native(Hierarchy.test_boxes)
def _test_boxes(
    ir: Builder,
    hierarchy: Value,
    node: Value,
    children: Value,
    origin: Value,
    inverse_direction: Value,
    limit: Value,
) -> Value:
    boxes, first = ir.apply(getattr, hierarchy, "boxes"), ir.let(f"mul i64 {as_word(ir, node)}, 6")

    def single(value: str, stretch: float = 1.0) -> Lanes:
        stretched = ir.let(f"fmul double {value}, {double(stretch)}")
        return Lanes.all(ir, "float", ir.let(f"fptrunc double {stretched} to float"))

    def wall(backwards: str, yes: int, no: int) -> Lanes:
        offset = ir.select(backwards, "i64", str(yes), str(no))
        return Lanes.row(ir, "float", boxes, ir.let(f"add i64 {first}, {offset}"))

    # All rounding is outweighed: the ray enters a little early, and leaves a little late.
    enter, leave = single("0.0"), single(as_double(ir, limit), 1 + PADDING)
    axes = zip(_axes(ir, origin), _axes(ir, inverse_direction), strict=True)
    for axis, (start, scale) in enumerate(axes):
        backwards = ir.let(f"fcmp olt double {scale}, 0.0")
        near, far = wall(backwards, axis + 3, axis), wall(backwards, axis, axis + 3)
        slack = llvm(ir, "copysign", ir.let(f"fmul double {start}, {double(PADDING)}"), scale)
        near = (near - single(ir.let(f"fadd double {start}, {slack}"))) * single(scale)
        far = (far - single(ir.let(f"fsub double {start}, {slack}"))) * single(scale, 1 + PADDING)
        enter = enter.where(enter.test("gt", near), near)
        leave = leave.where(leave.test("lt", far), far)

    wanted = ir.let(f"trunc i64 {as_word(ir, children)} to i{WIDE}")
    wanted = ir.let(f"bitcast i{WIDE} {wanted} to {_BITS}")
    inside = ir.let(f"and {_BITS} {enter.test('le', leave)}, {wanted}")
    lane, entered = enter.nearly_least(inside), _as_set(ir, inside)
    rest = ir.let(f"xor i64 {ir.let(f'shl i64 1, {lane}')}, -1")
    others = ir.let(f"and i64 {entered}, {rest}")
    lane = ir.select(ir.let(f"icmp eq i64 {entered}, {others}"), "i64", "-1", lane)
    return tuple_of(Value(INT, [lane]), Value(INT, [others]))
