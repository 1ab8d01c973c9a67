"""Code that makes, reads and changes objects in memory.

New objects come from an arena, which is emptied after each sample. LLVM takes `@allocate` for a
malloc, and so does away with those that never leave the function that made them.
"""

from typing import Any

from rtedu.compiler.fallback import Cause, Need, Restart
from rtedu.compiler.ir.builder import Builder, real_class
from rtedu.compiler.ir.program import INVARIANT
from rtedu.compiler.types.lattice import INT, NEVER, Record, Shape, Type
from rtedu.compiler.types.layouts import CAPACITY, ITEM, ITEMS, LENGTH, Fact, Layout
from rtedu.compiler.types.values import MISSING, NOTHING, Value, whole


def allocate(ir: Builder, size: int | str) -> str:
    """The address of `size` new bytes."""
    address = ir.let(f"call ptr @allocate(ptr %context, i64 {size})")
    ir.fail_if(ir.let(f"icmp eq ptr {address}, null"), Cause.MEMORY)
    return address


def region(ir: Builder, name: str) -> str:
    """Tells LLVM that accesses to memory of different names never overlap."""
    number = 10 + 2 * ir.heap.tags.setdefault(name, len(ir.heap.tags))
    ir.program.declarations[f'!{number} = !{{!"{number}", !2, i64 0}}'] = None
    ir.program.declarations[f"!{number + 1} = !{{!{number}, !{number}, i64 0}}"] = None
    return f", !tbaa !{number + 1}"


def _notes(ir: Builder, layout: Layout, name: Any, reading: bool = True) -> str:
    notes = region(ir, f"{layout.order} {name!r}")
    if reading:
        return ir.program.later(lambda: notes if layout.allocated else INVARIANT)
    return notes


def header(ir: Builder, thing: Value, offset: int) -> Value:
    return ir.load(INT, thing.part, offset, _notes(ir, thing.layout, ("header", offset)))


def set_header(ir: Builder, thing: Value, offset: int, word: Value) -> None:
    ir.store(word, thing.part, offset, _notes(ir, thing.layout, ("header", offset), False))


def new_object(ir: Builder, layout: Layout) -> Value:
    layout.allocated = True
    made = Value(layout, [allocate(ir, ir.program.later(lambda: 8 * layout.size))])
    set_header(ir, made, 0, whole(1))
    return made


def is_shared(ir: Builder, thing: Value) -> str:
    return ir.let(f"icmp eq i64 {header(ir, thing, 0).part}, 0")


def require_own(ir: Builder, thing: Value) -> None:
    """Samples run at once and in any order, so each may change only what it made itself."""
    ir.fail_if(is_shared(ir, thing), Cause.CHANGE, real_class(thing.type.cls).__name__)


def freeze(ir: Builder, array: Value) -> Value:
    """From here on, a change to this array or to any view of it deoptimises."""
    flag = array.parts[1]

    def clear() -> Value:
        ir.store(whole(0), flag, 0, region(ir, "writable"))
        return NOTHING

    return ir.choose(ir.let(f"icmp eq ptr {flag}, null"), lambda: NOTHING, clear)


def _read(ir: Builder, fact: Fact) -> Type:
    if (typ := fact.read(ir.unit)) is NEVER:
        ir.fail()
    return typ


def _fit(ir: Builder, fact: Fact, value: Value) -> Value:
    if value.type.unfinished:
        raise Restart(Need.EARLY_ADDRESS, value.type.unfinished)
    fact.widen(value.type)
    return ir.convert(value, fact.read(ir.unit))


def get_field(ir: Builder, thing: Value, name: Any) -> Value:
    if isinstance(thing.type, Record):
        names = thing.shape.names
        return thing.fields[names.index(name)] if name in names else MISSING
    layout = thing.layout
    typ = _read(ir, ir.heap.field(layout, name))
    if not typ.words:
        return Value(typ)
    offset = ir.program.later(lambda: layout.offset(name))
    return ir.load(typ, thing.part, offset, _notes(ir, layout, name))


def set_field(ir: Builder, thing: Value, name: Any, value: Value) -> None:
    layout = thing.layout
    value = _fit(ir, ir.heap.field(layout, name), value)
    if value.parts:
        offset = ir.program.later(lambda: layout.offset(name))
        ir.store(value, thing.part, offset, _notes(ir, layout, name, False))


def box(ir: Builder, fields: Value) -> Value:
    """A record as an object with an address."""
    shape = fields.shape
    if fields.type.unfinished:
        raise Restart(Need.EARLY_ADDRESS, fields.type.unfinished)
    layout = ir.heap.layout(shape if shape.cls is dict else Shape(shape.cls, (), shape.tag))
    layout.made[fields.record] = None
    layout.membership.read(ir.unit)
    made = new_object(ir, layout)
    for name in list(layout.fields):
        set_field(ir, made, name, get_field(ir, fields, name))
    return made


# Sequences whose length is known only at run time


def new_sequence(ir: Builder, cls: type, site: Any = None) -> Value:
    """An empty list or tuple. Those from one place in the code share the type of their items."""
    ir.unit.makes_list |= ir.is_stand_in and not ir.unit.site
    made = new_object(ir, ir.heap.layout(Shape(cls, (), (site or ir.site, 0)), sequence=True))
    set_header(ir, made, LENGTH, whole(0))
    set_header(ir, made, CAPACITY, whole(0))
    _set_items(ir, made, "null")
    return made


def _items(ir: Builder, items: Value) -> str:
    return ir.load(items.type, items.part, ITEMS, _notes(ir, items.layout, ("header", ITEMS))).part


def _set_items(ir: Builder, items: Value, address: str) -> None:
    set_header(ir, items, ITEMS, Value(items.type, [address]))


def get_item(ir: Builder, items: Value, index: str) -> Value:
    typ = _read(ir, items.layout.fields[ITEM])
    offset = ir.let(f"mul i64 {index}, {len(typ.words)}")
    return ir.load(typ, _items(ir, items), offset, _notes(ir, items.layout, ITEM))


def set_item(ir: Builder, items: Value, index: str, value: Value) -> None:
    value = _fit(ir, items.layout.fields[ITEM], value)
    offset = ir.let(f"mul i64 {index}, {len(value.parts)}")
    ir.store(value, _items(ir, items), offset, _notes(ir, items.layout, ITEM, False))


def append(ir: Builder, items: Value, value: Value) -> None:
    value = _fit(ir, items.layout.fields[ITEM], value)
    length = header(ir, items, LENGTH).part

    def grow() -> Value:
        room = ir.let(f"add i64 {ir.let(f'shl i64 {length}, 1')}, 4")
        used, size = (ir.let(f"mul i64 {n}, {8 * len(value.parts)}") for n in (length, room))
        address = allocate(ir, size)
        ir.do(f"call void @copy(ptr {address}, ptr {_items(ir, items)}, i64 {used})")
        _set_items(ir, items, address)
        set_header(ir, items, CAPACITY, Value(INT, [room]))
        return items

    full = ir.let(f"icmp eq i64 {length}, {header(ir, items, CAPACITY).part}")
    ir.choose(full, grow, lambda: items)
    set_item(ir, items, length, value)
    set_header(ir, items, LENGTH, Value(INT, [ir.let(f"add i64 {length}, 1")]))
