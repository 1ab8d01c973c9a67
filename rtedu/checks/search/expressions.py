"""The small edits of an expression, each with its cost."""

import ast
import difflib
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, pairwise, permutations
from types import FunctionType
from typing import Any

from rtedu.checks.search.confusions import (
    COMPARISONS,
    FAMILIES,
    KEYWORDS,
    OPERATORS,
    OTHER_WRAPPERS,
    SCALINGS,
    SYMMETRIC,
    WRAPPERS,
)
from rtedu.checks.search.observed import fields
from rtedu.checks.search.scope import Scope
from rtedu.checks.search.trees import (
    TOOLS,
    bare,
    build,
    changed,
    is_whole_formula,
    operation,
    regroupings,
    renamed,
    reparsed,
    swapped,
)
from rtedu.materials import Material
from rtedu.usercode.ownership import is_learners

# A template for `build`, a node, or a function that makes one when its turn comes.
Offer = tuple[float, str | ast.AST | Callable[[], ast.AST]]


def offers(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Offer]:
    """What could have been meant in place of `node`."""
    yield from _rearranged(node, scope)
    if isinstance(node, ast.BinOp) and is_whole_formula(node, parent):
        yield from reparsed(node, OPERATORS)
    yield from _replaced(node, scope)
    yield from _added_to(node, parent, scope)


def _rearranged(node: ast.expr, scope: Scope) -> Iterator[Offer]:
    match node:
        case ast.BinOp(left, op, right):
            right = bare(right)
            for other, cost in OPERATORS.get(type(op), {}).items():
                yield cost, operation(left, other(), right, node)
            if not isinstance(op, ast.Add | ast.Mult):
                yield 1.3, operation(right, op, left, node)
            yield from ((1.7, left), (1.7, right))
            yield from ((1.6 + 0.03 * n, made) for n, made in enumerate(regroupings(node)))
            names = sorted(
                {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} & scope.variables.keys()
            )
            for a, b in combinations(names, 2) if len(names) < 5 else ():
                yield 2.4, partial(renamed, node, {a: b, b: a})
            if isinstance(op, ast.Mult) and "vector" in scope.around.sight(right).kinds:
                yield 2, partial(build, "_dot_(A, B)", node, A=left, B=right)
                if isinstance(left, ast.BinOp):
                    product = build("_dot_(A, B)", node, A=bare(left.right), B=right)
                    yield 2, operation(left.left, left.op, product, node)
        case ast.UnaryOp(op, operand):
            yield 1, operand
            if isinstance(operand, ast.BinOp):
                yield 1.6, changed(operand, left=changed(node, operand=operand.left))
        case ast.Compare(left, ops, others):
            for place, old in enumerate(ops):
                for new, cost in COMPARISONS[type(old)].items():
                    yield cost, changed(node, ops=[*ops[:place], new(), *ops[place + 1 :]])
            if len(ops) == 1:
                for template in "0 < A < B", "A < B < 1":
                    yield 3, partial(build, template, node, A=left, B=others[0])
        case ast.BoolOp(op, values):
            yield 1, changed(node, op=ast.And() if isinstance(op, ast.Or) else ast.Or())
            for place, (bare_one, compared) in enumerate(pairwise(values)):  # u and v >= 0
                if isinstance(compared, ast.Compare) and not isinstance(bare_one, ast.Compare):
                    both = [changed(compared, left=bare_one), compared]
                    yield 1.4, changed(node, values=[*values[:place], *both, *values[place + 2 :]])
            for test in (ast.Eq, ast.NotEq) if len(values) == 2 else ():  # "both or neither"
                yield 2, ast.copy_location(ast.Compare(values[0], [test()], values[1:]), node)
            for place in range(len(values)):
                rest = values[:place] + values[place + 1 :]
                yield 1.8, changed(node, values=rest) if rest[1:] else rest[0]
        case ast.IfExp(_, body, orelse):
            yield from ((2, body), (2, orelse))
        case ast.Tuple(items) | ast.List(items) if len(items) < 6:
            for pair in combinations(range(len(items)), 2):
                yield 1.3, changed(node, elts=swapped(items, *pair))
            for place in range(len(items)):
                yield 2.5, changed(node, elts=items[:place] + items[place + 1 :])
        case ast.Subscript(value, index):
            yield 2, value
            if isinstance(value, ast.Subscript):  # m[a][b] for m[a, b]
                indices = ast.copy_location(ast.Tuple([value.slice, index], ast.Load()), node)
                yield 1.5, changed(value, slice=indices)
        case ast.Slice(lower, upper, step):  # a colon too many or too few, or on the wrong side
            yield 1.5, changed(node, upper=step, step=upper)
            yield 1.5, changed(node, lower=upper, upper=lower)
        case ast.Attribute(value, name):
            yield 2.3, value
            owner = scope.around.look_up(value)
            for other in _relatives(name, dir(owner)):
                yield 1.3, changed(node, attr=other)
            for other in [*fields(owner), *getattr(owner, "__members__", ())]:
                if other != name:
                    yield 1.4, changed(node, attr=other)
            for between, inner in fields(owner).items() if not hasattr(owner, name) else ():
                if hasattr(inner, name):
                    yield 1.3, changed(node, value=changed(node, attr=between))
        case ast.Call():
            yield from _calls(node, scope)


def _relatives(name: str, known: list[str]) -> list[str]:
    """The names that `name` may have been taken for, or be a misspelling of."""
    kin = [other for family in FAMILIES if name in family for other in family if other in known]
    close = [] if name in known else difflib.get_close_matches(name, known, 4, 0.5)
    return [other for other in dict.fromkeys(kin + close) if other != name]


def _calls(node: ast.Call, scope: Scope) -> Iterator[Offer]:
    callee, args, keywords = node.func, node.args, node.keywords
    for cost, other in _callees(callee, scope):
        yield cost, changed(node, func=build(other, callee))
    yield from ((1.7, arg) for arg in args[:3] if not isinstance(arg, ast.Starred))
    if isinstance(callee, ast.Attribute):
        yield 1.7, callee.value
        kinds = [scope.around.sight(part).kinds for part in (callee.value, *args)]
        if len(args) == 1 and kinds[0] == kinds[1] and callee.attr not in SYMMETRIC:  # b.cross(a)
            yield 1.1, changed(node, func=changed(callee, value=args[0]), args=[callee.value])
    if not args:
        yield 2, callee
    for pair in combinations(range(min(len(args), 5)), 2):
        first, second = (scope.around.sight(args[place]).kinds for place in pair)
        if _name(callee) not in SYMMETRIC:
            yield 1.1 if first == second else 1.5, changed(node, args=swapped(args, *pair))
    for place in range(len(args)):
        yield 2.3, changed(node, args=args[:place] + args[place + 1 :])
    for place, arg in enumerate(args):  # a star that is missing, or one too many
        if isinstance(arg, ast.Starred):
            yield 1.5, changed(node, args=[*args[:place], arg.value, *args[place + 1 :]])
        elif scope.around.sight(arg).kinds & {"list", "tuple", "array", "vector"}:
            starred = ast.copy_location(ast.Starred(arg, ast.Load()), arg)
            yield 2.4, changed(node, args=[*args[:place], starred, *args[place + 1 :]])
    for place in range(len(keywords)):
        yield 1.8, changed(node, keywords=keywords[:place] + keywords[place + 1 :])
    if args and isinstance(inner := args[0], ast.BinOp | ast.Compare):  # f(a / 2) for f(a) / 2
        yield 1.8, changed(inner, left=changed(node, args=[inner.left, *args[1:]]))
        if isinstance(inner, ast.BinOp):
            yield 2.2, changed(inner, right=changed(node, args=[bare(inner.right), *args[1:]]))

    sights = [scope.around.sight(part) for part in (node, *args, getattr(callee, "value", callee))]
    if any(sight.kinds & {"array", "list"} for sight in sights):
        for more in KEYWORDS:
            if not any(keyword.arg in more for keyword in keywords):
                added = (ast.keyword(name, build(value, node)) for name, value in more.items())
                located = (ast.copy_location(keyword, node) for keyword in added)
                yield 1.8, changed(node, keywords=[*keywords, *located])

    def with_argument(text: str, place: int) -> ast.AST:
        return changed(node, args=[*args[:place], build(text, node), *args[place:]])

    function, returned = scope.around.look_up(callee), scope.around.sight(node).count
    given = len(args)
    if function is None and isinstance(callee, ast.Attribute):  # a method
        function, given = (
            getattr(type(scope.around.look_up(callee.value)), callee.attr, None),
            given + 1,
        )
    optional = isinstance(function, FunctionType) and function.__code__.co_argcount > given
    for atom in scope.atoms if optional or not returned or not args else ():
        for place in {len(args)} if returned else range(len(args) + 1):
            yield (1.8 if optional else 2.2) + atom.cost, partial(with_argument, atom.text, place)
        if atom.kind == "number" and optional:
            yield 1.8 + atom.cost, partial(with_argument, f"{atom.text} + 1", len(args))


def _name(callee: ast.AST | None) -> str:
    return getattr(callee, "id", getattr(callee, "attr", ""))


def _callees(callee: ast.expr, scope: Scope) -> Iterator[tuple[float, str]]:
    around, name = scope.around, _name(callee)
    if not name:
        return
    tools = [tool.strip("_") for tool in TOOLS]
    if isinstance(callee, ast.Attribute):
        for other in _relatives(name, dir(around.look_up(callee.value))):
            yield 1.3, f"({ast.unparse(callee.value)}).{other}"
    elif isinstance(callee, ast.Name):
        builtin = ["min", "max", "sum", "len", "any", "all", "int", "round", "abs", "sorted"]
        for other in _relatives(name, [*around.names, *builtin, *scope.variables]):
            yield 1.3, other
        if is_learners(around.look_up(callee)) or name in scope.variables:
            itself = {around.function} & around.names.keys()
            own = (
                n for n, value in scope.variables.items() if callable(value) and is_learners(value)
            )
            yield from ((2, other) for other in sorted({*own, *itself} - {name}))
    for module, known in ("_math_", dir(math)), ("_np_", ["mean", "prod", "maximum", "minimum"]):
        yield from ((2, f"{module}.{other}") for other in _relatives(name, known) if other in known)
    yield 2.5, f"_np_.{name}"
    yield from ((1.8, f"_{other}_") for other in _relatives(name, [*tools, name]))


def _replaced(node: ast.expr, scope: Scope) -> Iterator[Offer]:
    """Another value altogether."""
    around = scope.around
    kinds = around.sight(node).kinds
    simple = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
    literal = isinstance(node, ast.Constant) or (
        isinstance(node, ast.Call) and all(isinstance(arg, ast.Constant) for arg in node.args)
    )
    base = 1.4 if simple else 2 if literal else 3
    for atom in scope.atoms:
        draws = atom.kind == "draw" and "number" in kinds
        if atom.kind in kinds or draws or (simple and not kinds):
            yield base + atom.cost, atom.text
        elif simple or isinstance(node, ast.Constant):
            yield base + 1.6 + 2 * atom.cost, atom.text
    if simple or literal:
        for other in around.expressions:
            if other is not node and kinds & around.sight(other).kinds:
                yield 3.2, other
    if isinstance(node, ast.Name) and not kinds:
        yield from ((1, other) for other in _relatives(node.id, [*around.names, *scope.variables]))
    if simple:
        inside = fields(around.sight(node).value)
        yield from ((2.4, f"E.{name}") for name in inside)

    match node:
        case ast.Constant(bool(value)):
            yield 1, repr(not value)
        case ast.Constant(int(value) | float(value)):
            nearest = [value + 1, value - 1] if value % 1 == 0 and abs(value) < 1000 else []
            nearest += [2 * value, _tidy(value / 2)] if 0.1 < abs(value) < 10 else []
            near = [-value, 0, 1, 2, 0.5, -1, *([_tidy(1 / value)] if value else [])]
            far = [_tidy(1 - value), 3, 4, 10 * value, _tidy(value / 10), 100, 1e-3, value**2]
            far += [value + 1, value - 1, 2 * value, _tidy(value / 2)]
            for cost, values in (1.35, nearest), (1.65, near), (1.9, around.numbers), (2.3, far):
                yield from ((cost, repr(v)) for v in values if v != value and math.isfinite(v))
            constants = "_math_.pi", "_math_.tau", "_math_.inf", "-_math_.inf", "None"
            yield from ((2.2, text) for text in constants)
        case ast.Constant(str(text)):
            if text.upper() in Material.__members__:  # a shape takes the name, but keeps the member
                yield 1, f"_Material_.{text.upper()}"
            yield from ((1.4, repr(word)) for word in around.words if word != text)
            for place, old in enumerate(text) if len(text) < 16 else ():  # as in einsum's "ij->i"
                for new in sorted(filter(str.isalpha, set(text) - {old})):
                    yield 2.6, repr(text[:place] + new + text[place + 1 :])
        case _ if "number" in kinds:
            yield from ((base + 0.8, text) for text in ("0", "1", "2", "_math_.inf", "None"))
            for a, b in combinations(scope.of_kind("vector"), 2) if simple or _is_dot(node) else ():
                yield 2.4 + a.cost + b.cost, f"_dot_({a.text}, {b.text})"
            yield from ((base + 1.6, repr(number)) for number in around.numbers)
        case _ if "truth" in kinds:
            yield from ((2.5, "True"), (2.5, "False"))


def _is_dot(node: ast.expr) -> bool:
    call = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(call, ast.Call) and _name(call.func) == "dot"


def _tidy(number: float) -> Any:
    return int(number) if number % 1 == 0 else number


def _added_to(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Offer]:
    """A factor, a term, a condition or a function that was left out."""
    kinds = scope.around.sight(node).kinds
    tested = getattr(parent, "test", None) is node
    if isinstance(node, ast.Constant) and node.value is not None and not tested:
        kinds = kinds & {"number"}
        extra = 1.0
    else:
        extra = 0.0
    for kind in sorted(kinds | ({"truth"} if tested else set())):
        yield from ((c + extra, t) for t, c in WRAPPERS.get(kind, OTHER_WRAPPERS).items())
    if tested:
        yield from ((cost, template) for template, cost in OTHER_WRAPPERS.items())

    callee = _name(getattr(parent, "func", None))
    if (
        callee
        and callee == scope.around.function
        and isinstance(node, ast.Name)
        and "number" in kinds
    ):
        yield from ((1.1, "E + 1"), (1.3, "E - 1"))  # a recursion that counts nothing
    starts_ray = callee == "Ray" and parent.args[:1] == [node]  # type: ignore[attr-defined]

    numbers, vectors = scope.of_kind("number"), scope.of_kind("vector", "array")
    op = parent.op if isinstance(parent, ast.BinOp) else None
    # One factor of a product, or one term of a sum, is as good a place as another.
    in_product = isinstance(op, ast.Mult) or (isinstance(op, ast.Div) and parent.left is node)  # type: ignore[attr-defined]
    if kinds & {"number", "vector", "array"} and not in_product:
        yield from ((cost + extra, template) for template, cost in SCALINGS.items())
        yield from ((3.2 + extra, f"E {sign} {n!r}") for n in scope.around.numbers for sign in "*/")
        for atom in numbers + vectors:
            cost = extra + atom.cost
            yield from ((2.3 + cost, f"E * {atom.text}"), (2.6 + cost, f"E / {atom.text}"))
        for a, b in combinations(scope.of_kind("vector"), 2):
            yield 3.6 + extra + a.cost + b.cost, f"E * _dot_({a.text}, {b.text})"
        for atom in numbers:
            for factor in "(1 - {})", "_math_.cos({})", "_math_.sin({})":
                yield 3.6 + extra + atom.cost, f"E * {factor.format(atom.text)}"
        for a, b in permutations(numbers[:8], 2):
            yield 4.2 + extra + a.cost + b.cost, f"E * {a.text} / {b.text}"
    if kinds & {"number", "vector", "array"} and not isinstance(op, ast.Add):
        for atom in scope.of_kind(*kinds, *({"number"} if "array" in kinds else ())):
            yield from ((2.9 + extra + atom.cost, f"E {sign} {atom.text}") for sign in "+-")
            if atom.kind == "vector":
                cost = (1.5 if starts_ray else 2.5) + atom.cost
                yield cost, f"E + {atom.text} * 1e-4"
                yield cost + 0.5, f"E - {atom.text} * 1e-4"
            elif atom.kind == "number":
                yield from ((2.9 + atom.cost, f"{f}(E, {atom.text})") for f in ("min", "max"))
    if tested or ("truth" in kinds and not isinstance(parent, ast.BoolOp)):
        yield from _conditions(scope)


def _conditions(scope: Scope) -> Iterator[Offer]:
    numbers = scope.of_kind("number")
    tests = [(3 + a.cost, f"{a.text} {t}") for a in numbers for t in ("> 0", "< 0", "== 0")]
    limits = [number for number in scope.around.numbers if number > 2]
    tests += [(3.3 + a.cost, f"{a.text} >= {limit}") for a in numbers for limit in limits]
    for a, b in permutations(numbers[:10], 2):
        tests += [(3.6 + a.cost + b.cost, f"{a.text} {t} {b.text}") for t in ("<", "!=")]
    for atom in scope.of_kind("truth"):
        tests += [(3 + atom.cost, atom.text), (3 + atom.cost, f"not {atom.text}")]
    for cost, test in tests:
        yield from ((cost, f"E and {test}"), (cost + 0.1, f"E or {test}"))
