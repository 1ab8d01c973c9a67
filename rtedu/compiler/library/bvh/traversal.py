"""The intrinsic for the walk through a tree's boxes.

Each child that a ray enters gets a key: the bits of its distance as a 32-bit float, which sort as
the distance does, with its lane's number in the lowest three. The stack holds, for each level, a
node and the keys of its children that are yet to be visited. So the nearest is always next, and
no loop runs over children.
"""

from rtedu.compiler.ir.builder import Builder, intrinsic_for
from rtedu.compiler.library.bvh.lanes import Lanes, prefetch, ray_parts
from rtedu.compiler.objects.numbers import INFINITY, as_double, as_word
from rtedu.compiler.types.lattice import INT
from rtedu.compiler.types.values import Value, double, tuple_of
from rtedu.engine.bvh.builder import DEEPEST, PADDING, WIDE
from rtedu.engine.bvh.trees import new_stack, next_leaf

_KEYS, _DONE = f"<{WIDE} x i32>", str(2**31 - 1)
_LATE = 3 * WIDE  # floats past the limit: more than PADDING, and a key's lowest bits
_STACK = f"{{[{DEEPEST + 1} x {_KEYS}], [{DEEPEST + 1} x i32]}}"


@intrinsic_for(new_stack)
def _new_stack(ir: Builder) -> Value:
    words = (DEEPEST + 1) * (WIDE + 1) // 2 + 1  # as a flat array, which `machine` can measure
    ir.blocks[0].insert(1, f"{(stack := ir.name())} = alloca [{words} x i64], align 32")
    return Value(INT, [ir.let(f"ptrtoint ptr {stack} to i64")])


class _Slabs:
    """A ray, made ready to be tested against boxes."""

    def __init__(self, ir: Builder, ray: Value, limit: str) -> None:
        self.ir, (origin, direction) = ir, ray_parts(ir, ray)
        # Lanes 0 to 2 are for the walls that the ray enters by, and 4 to 6 for those it leaves by.
        start, step = (Lanes.of(ir, "double", [*part, part[0]] * 2) for part in (origin, direction))
        slack = Lanes.of(ir, "double", [double(-PADDING)] * 4 + [double(PADDING)] * 4)
        # All rounding is outweighed: the ray enters a little early, and leaves a little late.
        step, least = step.cast("fptrunc", "float"), Lanes.all(ir, "float", double(2.0**-80))
        step = step.where(step.call("fabs").test("gt", least), least)
        scale = Lanes.all(ir, "float", "1.0") / step
        shift = start.cast("fptrunc", "float") * scale
        shift = shift.call("fabs") * slack.cast("fptrunc", "float") - shift
        self.axes = []
        for axis in range(3):
            backwards = ir.let(f"fcmp olt float {step.lane(axis)}, 0.0")
            rows = (str(axis), str(axis + 3))
            walls = [ir.select(backwards, "i64", *order) for order in (rows[::-1], rows)]
            shifts = [Lanes.all(ir, "float", shift.lane(lane)) for lane in (axis, axis + 4)]
            self.axes.append((walls, Lanes.all(ir, "float", scale.lane(axis)), shifts))

        total = start + Lanes.of(ir, "double", [*direction, direction[0]] * 2)
        finite = total.call("fabs").test("lt", Lanes.all(ir, "double", INFINITY)).bits()
        self.is_finite = ir.let(f"icmp eq i64 {finite}, {2**WIDE - 1}")
        end = Lanes.all(ir, "float", ir.let(f"fptrunc double {limit} to float"))
        self.limit = end.cast("bitcast", "i32") + _all(ir, str(_LATE))

    def test(self, boxes: str, node: str) -> tuple[Lanes, Lanes]:
        """The keys of a node's children, and which of them the ray enters."""
        ir = self.ir
        first = ir.let(f"getelementptr [{6 * WIDE} x float], ptr {boxes}, i32 {node}")
        near, far = (
            [
                Lanes.row(ir, "float", first, walls[side])
                .call("fmuladd", scale, shifts[side])
                .cast("bitcast", "i32")
                for walls, scale, shifts in self.axes
            ]
            for side in (0, 1)
        )
        enter = near[0].call("smax", near[1]).call("smax", near[2].call("smax", _all(ir, "0")))
        leave = far[0].call("smin", far[1]).call("smin", far[2].call("smin", self.limit))
        lanes = Lanes.of(ir, "i32", [*map(str, range(WIDE))])
        return enter & _all(ir, str(-WIDE)) | lanes, enter.test("sle", leave)


def _all(ir: Builder, number: str) -> Lanes:
    return Lanes.all(ir, "i32", number)


@intrinsic_for(next_leaf)
def _next_leaf(
    ir: Builder, boxes: Value, children: Value, stack: Value, size: Value, ray: Value, limit: Value
) -> Value:
    slabs, done = _Slabs(ir, ray, as_double(ir, limit)), _all(ir, _DONE)
    memory = ir.let(f"inttoptr i64 {stack.part} to ptr")
    # LLVM turns these variables into registers.
    variables = {"node": "i32", "size": "i64", "opened": "i64", "keys": _KEYS}
    places = {name: ir.name() for name in variables}
    ir.blocks[0][1:1] = [f"{places[name]} = alloca {typ}" for name, typ in variables.items()]
    opening, popping, choosing, taking, ending = (ir.new_block() for _ in range(5))

    def get(name: str) -> str:
        return ir.let(f"load {variables[name]}, ptr {places[name]}")

    def put(**values: str) -> None:
        for name, value in values.items():
            ir.do(f"store {variables[name]} {value}, ptr {places[name]}")

    def branch(bit: str, yes: list[str], no: list[str]) -> None:
        ir.do(f"br i1 {bit}, label %{yes[0]}, label %{no[0]}")

    def entry(level: str) -> list[str]:
        text = f"getelementptr {_STACK}, ptr {memory}, i64 0"
        return [ir.let(f"{text}, i32 {field}, i64 {level}") for field in (0, 1)]

    def descend(lane: str) -> None:
        text = f"getelementptr [{WIDE} x i32], ptr {children.part}, i32 {get('node')}, i64 {lane}"
        put(node=(child := ir.let(f"load i32, ptr {ir.let(text)}")))
        branch(ir.let(f"icmp slt i32 {child}, 0"), ending, opening)

    at_start = ir.let(f"icmp slt i64 {as_word(ir, size)}, 0")
    put(node="0", opened="0", size=ir.select(at_start, "i64", "0", as_word(ir, size)))
    branch(ir.both(at_start, slabs.is_finite), opening, popping)

    ir.block = opening
    prefetch(ir, children.part, f"i32 {get('node')}")
    keys, entered = slabs.test(boxes.part, get("node"))
    put(keys=keys.where(entered, done).name, opened=ir.let(f"add i64 {get('opened')}, 1"))
    some, only = ir.new_block(), ir.new_block()
    branch(entered.any(), some, popping)
    ir.block = some
    bits = entered.bits()
    others = ir.let(f"and i64 {bits}, {ir.let(f'sub i64 {bits}, 1')}")
    branch(ir.let(f"icmp eq i64 {others}, 0"), only, taking)
    ir.block = only
    descend(entered.first())

    ir.block = popping
    put(node="0")  # which stands for leaf -1, if the stack is empty
    branch(ir.let(f"icmp eq i64 {get('size')}, 0"), ending, choosing)

    ir.block = choosing
    put(size=(level := ir.let(f"sub i64 {get('size')}, 1")))
    saved_keys, saved_node = entry(level)
    keys = Lanes(ir, "i32", ir.let(f"load {_KEYS}, ptr {saved_keys}"))
    wanted = keys.test("sle", slabs.limit)
    put(keys=keys.where(wanted, done).name, node=ir.let(f"load i32, ptr {saved_node}"))
    branch(wanted.any(), taking, popping)

    ir.block = taking
    keys = Lanes(ir, "i32", get("keys"))
    least = keys.least()
    rest, level = done.where(keys.test("eq", _all(ir, least)), keys), get("size")
    saved_keys, saved_node = entry(level)
    ir.do(f"store {rest}, ptr {saved_keys}")
    ir.do(f"store i32 {get('node')}, ptr {saved_node}")
    count = ir.extern("i64", "llvm.ctpop.i64", f"i64 {keys.test('ne', done).bits()}")
    more = ir.let(f"zext i1 {ir.let(f'icmp ugt i64 {count}, 1')} to i64")
    put(size=ir.let(f"add i64 {level}, {more}"))
    descend(ir.let(f"zext i32 {ir.let(f'and i32 {least}, {WIDE - 1}')} to i64"))

    ir.block = ending
    leaf = ir.let(f"xor i32 {get('node')}, -1")
    words = ir.let(f"sext i32 {leaf} to i64"), get("size"), get("opened")
    return tuple_of(*(Value(INT, [word]) for word in words))
