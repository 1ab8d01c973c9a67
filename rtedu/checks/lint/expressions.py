"""The slips of an expression. Each is something that no working program has a use for."""

import ast
import linecache
from collections.abc import Iterator
from typing import Any

from rtedu.checks.lint.meanings import Meanings, Slip, walk
from rtedu.engine.language import tr
from rtedu.materials import Material


def of_expressions(names: Meanings) -> Iterator[Slip]:
    pairs = list(walk(names.tree))
    tried = {id(each) for _, node in pairs if isinstance(node, ast.Try) for each in node.body}
    for parent, node in pairs:
        if isinstance(node, ast.expr):
            yield from _uncalled(parent, node, names)
            yield from _constant_test(parent, node, names)
        if isinstance(node, ast.Expr) and id(node) not in tried:  # that may be to see if it raises
            yield from _dropped(node, names)
        yield from _mistyped(node, names)
    read = {node.id for _, node in pairs if isinstance(node, ast.Name)}
    for name in sorted(names.inner.keys() - read):
        hint = tr("`{name}` is defined, but nothing calls it.", name=name)
        yield "never-called", names.inner[name].lineno, hint


def _is_tested(parent: ast.AST, node: ast.expr) -> bool:
    negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
    return negated or getattr(parent, "test", None) is node


def _uncalled(parent: ast.AST, node: ast.expr, names: Meanings) -> Iterator[Slip]:
    """A function stands where a number or a truth is needed."""
    used = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Expr | ast.AugAssign)
    match parent:
        case ast.BoolOp(op, values):  # `f or g` may choose a function
            used = isinstance(op, ast.And) or not any(
                isinstance(other, ast.Name | ast.Attribute) for other in values if other is not node
            )
        case ast.Compare(left, ops, others):
            orders = all(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in ops)
            used = orders or any(isinstance(side, ast.Constant) for side in (left, *others))
        case ast.Attribute(_, name):
            used = name in ("x", "y", "z")
        case ast.Subscript(owner):
            used = owner is node
        case ast.Assign() | ast.Call():  # the function is passed on, which then fails
            called = getattr(parent, "func", None)
            passed = called is None or (called is not node and names.is_pure(parent))  # type: ignore[arg-type]
            used = names.mistyped and passed and isinstance(node, ast.Attribute)
    if (used or _is_tested(parent, node)) and names.is_function(node):
        hint = tr(
            "`{name}` is a function, and line {line} does not call it. A call needs brackets: "
            "`{name}(...)`.",
            name=ast.unparse(node),
            line=node.lineno,
        )
        yield "never-called", node.lineno, hint


def _dropped(statement: ast.Expr, names: Meanings) -> Iterator[Slip]:
    value, line = statement.value, statement.lineno
    hint = tr(
        "Line {line} works out a value and throws it away. Should it be returned, or given a name?",
        line=line,
    )
    match value:
        case ast.Compare(ast.Name() | ast.Attribute() | ast.Subscript(), [ast.Eq()]):
            hint = tr(
                "Line {line} only compares, and throws the result away. To assign, write `=`.",
                line=line,
            )
        case _ if _starts_with_sign(value):
            hint = tr(
                "Line {line} does not continue the line above, so its value is thrown away. Put "
                "brackets around the whole formula.",
                line=line,
            )
        case ast.Call() if names.is_pure(value):
            hint = tr(
                "`{name}` gives a new value and changes nothing, and line {line} throws that value "
                "away. Should it be returned, or given a name?",
                name=ast.unparse(value.func).rpartition(".")[2],
                line=line,
            )
        case ast.BinOp() | ast.Compare() | ast.Name() | ast.Attribute() | ast.Subscript():
            if names.is_function(value):
                return
        case ast.Tuple(items):
            if all(isinstance(each, ast.Call) and not names.is_pure(each) for each in items):
                return
        case ast.BoolOp(_, items):
            if any(isinstance(each, ast.Call) and not names.is_pure(each) for each in items):
                return
        case ast.IfExp(_, one, other):
            if any(isinstance(e, ast.Call) and not names.is_pure(e) for e in (one, other)):
                return
        case ast.Constant(bool() | int() | float()) | ast.UnaryOp():
            pass
        case _:
            return
    yield "result-dropped", line, hint


def _starts_with_sign(node: ast.expr) -> bool:
    while isinstance(node, ast.BinOp):
        node = node.left
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.UAdd)


def _constant_test(parent: ast.AST, node: ast.expr, names: Meanings) -> Iterator[Slip]:
    match node:
        case ast.BoolOp(_, [*before, last]) if _is_tested(parent, node):
            fixed = isinstance(last, ast.Constant) and type(last.value) in (int, float, str)
            member = names.value(getattr(last, "value", last)) is Material
            if isinstance(before[-1], ast.Compare) and (fixed or member):
                hint = tr(
                    "On line {line}, `{part}` is a condition by itself, and is compared with "
                    "nothing. Each side of `and` or `or` needs a comparison of its own.",
                    line=last.lineno,
                    part=ast.unparse(last),
                )
                yield "always-the-same", last.lineno, hint
        case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Lt() | ast.Gt() as op], [right]):
            itself = isinstance(op, ast.Lt | ast.Gt) and isinstance(left, ast.Name | ast.Attribute)
            if itself and ast.dump(left) == ast.dump(right):  # `x != x` is a test for NaN
                hint = tr(
                    "Line {line} compares `{part}` with itself.",
                    line=node.lineno,
                    part=ast.unparse(left),
                )
                yield "always-the-same", node.lineno, hint
            word = str(right.value).upper() if isinstance(right, ast.Constant) else ""
            of_shape = ast.unparse(left).endswith((".sphere.material", ".shape.material"))
            if of_shape and word in Material.__members__:
                hint = tr(
                    "Line {line} compares a material with a string, which it never equals. Write "
                    "`Material.{word}`.",
                    line=node.lineno,
                    word=word,
                )
                yield "always-the-same", node.lineno, hint


def _mistyped(node: ast.AST, names: Meanings) -> Iterator[Slip]:
    match node:
        case ast.BinOp(left, ast.BitXor(), right) if _is_exponent(right) or _is_base(left):
            hint = tr("`^` on line {line} is not a power in Python. Write `**`.", line=right.lineno)
            yield "not-a-power", right.lineno, hint
        case ast.Call(ast.Name("int"), [ast.Call(ast.Attribute(_, "random"), [])]):
            hint = tr(
                "`{part}` on line {line} is always 0. Where should its bracket close?",
                part=ast.unparse(node),
                line=node.lineno,
            )
            yield "always-the-same", node.lineno, hint
        case ast.Assign([ast.Name() | ast.Attribute()], ast.Tuple([item]) as value) | ast.Return(
            ast.Tuple([item]) as value
        ) if value.col_offset == item.col_offset and not isinstance(item, ast.Starred):
            hint = tr("The comma at the end of line {line} makes a tuple.", line=value.end_lineno)
            yield "stray-comma", value.end_lineno or value.lineno, hint
        case ast.Assign(_, value):
            text = linecache.getline(names.function.__code__.co_filename, value.lineno).encode()
            around = text[max(value.col_offset - 2, 0) : value.col_offset + 2]
            if around in (b" =+ ", b" =- ") or around[1:3] == b"=+":
                hint = tr(
                    "Line {line} has `={sign}`, which forgets the old value. Did you mean "
                    "`{sign}=`?",
                    line=value.lineno,
                    sign=chr(around[2]),
                )
                yield "sign-after-equals", value.lineno, hint


def _is_base(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in (2, 10)


def _is_exponent(node: ast.expr) -> bool:
    """Whether it starts with a small number or a fraction, which no hash function would have."""
    while isinstance(node, ast.BinOp) and not isinstance(node.op, ast.LShift | ast.RShift):
        if isinstance(node.op, ast.Div):
            return True
        node = node.left
    number: Any = getattr(node, "value", None)
    return type(number) is float or (type(number) is int and 2 <= number <= 5)
