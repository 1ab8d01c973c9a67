"""Every small edit of a function or of a constant, each on one line."""

import ast
import difflib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from rtedu.checks.search.confusions import FAMILIES, OPERATORS
from rtedu.checks.search.expressions import offers
from rtedu.checks.search.guards import EXPONENT, guard_call, is_guard
from rtedu.checks.search.observed import children
from rtedu.checks.search.scope import Scope, Surroundings
from rtedu.checks.search.trees import TOOLS, bare, build, changed, renamed, swapped

Slot = tuple[int, str, int | None]  # the id of a node, one of its fields, and a position in that


class Edit(NamedTuple):
    """Puts what `make` gives into a field of `holder`, at `position` if that is a list."""

    cost: float
    line: int
    holder: ast.AST
    field: str
    position: int | None
    make: Callable[[], Any]
    ran: bool = True  # whether its statement was seen to run
    template: str = ""  # for `build`, if it is made from one

    @property
    def slot(self) -> Slot:
        return id(self.holder), self.field, self.position

    @property
    def old(self) -> Any:
        held = getattr(self.holder, self.field)
        return held if self.position is None else held[self.position]

    @contextmanager
    def applied(self) -> Iterator[None]:
        old, new = getattr(self.holder, self.field), self.make()
        if self.position is not None:
            new = [*old[: self.position], new, *old[self.position + 1 :]]
        setattr(self.holder, self.field, new)
        try:
            yield
        finally:
            setattr(self.holder, self.field, old)


def _given(value: Any) -> Callable[[], Any]:
    return lambda: value


def edits(node: ast.AST, around: Surroundings, scope: Scope | None = None) -> Iterator[Edit]:
    """Those of all that lies within `node`."""
    scope = scope or Scope(around, node)
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        names = node.args.args
        for pair in combinations(range(min(len(names), 5)), 2):
            made = changed(node.args, args=swapped(names, *pair))
            yield Edit(1.6, node.lineno, node, "args", None, _given(made))
    for field in "body", "orelse":
        if isinstance(getattr(node, field, None), list):
            yield from _of_block(node, field)
    if isinstance(node, ast.FunctionDef) and isinstance(ending := node.body[-1], ast.Return):
        # A branch sets a result and runs on, where it should have returned.
        for branch in ast.walk(node):
            if isinstance(branch, ast.If) and isinstance(last := branch.body[-1], ast.Assign):
                yield Edit(2.5, last.lineno, branch, "body", None, _given([*branch.body, ending]))
    for field, position, child in children(node):
        if is_guard(child) and (isinstance(child, ast.stmt) or isinstance(node, ast.comprehension)):
            continue
        if isinstance(child, ast.stmt):
            if not _is_remark(child):
                inner = Scope(around, child)
                yield from _of_statement(node, field, position, child, inner)
                yield from edits(child, around, inner)
        elif is_guard(child):
            yield from _of_expression(child, "args", 0, child.args[0], scope)  # type: ignore[attr-defined]
        elif isinstance(child, ast.expr) and field != "func":
            yield from _of_expression(node, field, position, child, scope)
        else:
            yield from edits(child, around, scope)


def _is_remark(statement: ast.stmt) -> bool:
    """A docstring, an import, or another statement in which no slip is looked for."""
    text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return text or isinstance(statement, ast.Import | ast.ImportFrom | ast.Global | ast.Nonlocal)


def _of_expression(
    holder: ast.AST, field: str, position: int | None, node: ast.expr, scope: Scope
) -> Iterator[Edit]:
    ran, offered = scope.has_run, set[str]()
    # An operator is written on the line where its right operand begins.
    line = node.right.lineno if isinstance(node, ast.BinOp) else node.lineno
    if not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        offered.add(ast.unparse(node) if isinstance(node, ast.Name | ast.Attribute) else "")
        for cost, offer in sorted(offers(node, holder, scope), key=lambda offer: offer[0]):
            make: Any = offer if callable(offer) else _given(offer)
            if template := offer if isinstance(offer, str) else "":
                if template in offered:
                    continue
                offered.add(template)
                make = partial(build, template, node)
            yield Edit(cost, line, holder, field, position, make, ran, template)
    elif isinstance(node, ast.Tuple):
        for pair in combinations(range(len(node.elts)), 2):
            made = changed(node, elts=swapped(node.elts, *pair))
            yield Edit(1.3, line, holder, field, position, _given(made), ran)
    elif isinstance(node, ast.Name):
        unread = node.id in scope.around.unread  # it was likely meant for a variable that is read
        for name in sorted(scope.around.written - {node.id}):
            if name.isidentifier() and (name in scope.variables or name not in scope.around.names):
                made = changed(node, id=name)
                akin = name in node.id or difflib.get_close_matches(name, [node.id])
                yield Edit(
                    2.3 - unread * (1.4 if akin else 0.9),
                    line,
                    holder,
                    field,
                    position,
                    _given(made),
                    ran,
                )
    yield from edits(node, scope.around, scope)


def _of_statement(
    holder: ast.AST, field: str, position: int | None, node: ast.stmt, scope: Scope
) -> Iterator[Edit]:
    ran = scope.has_run
    for cost, made in _restated(node, scope):
        make = made if callable(made) else _given(ast.copy_location(made, node))
        yield Edit(cost, node.lineno, holder, field, position, make, ran)


def _restated(node: ast.stmt, scope: Scope) -> Iterator[tuple[float, Any]]:
    if not hasattr(node, "body"):
        yield 2, ast.Pass()
        yield from _renamings(node, scope)
    match node:
        case ast.Expr(value):
            yield 1, ast.Return(value)
            for name in sorted({n.id for n in ast.walk(value) if isinstance(n, ast.Name)}):
                yield 1.5, ast.Assign([_stored(name, node)], value)
            if isinstance(value, ast.Compare) and hasattr(value.left, "ctx"):  # == for =
                yield 1, ast.Assign([changed(value.left, ctx=ast.Store())], value.comparators[0])
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            for op in ast.Add, ast.Mult, ast.Sub, ast.Div:
                yield 1.6, ast.AugAssign(target, op(), value)
            yield 2.5, ast.Return(value)
            if isinstance(read := bare(value), ast.Name | ast.Attribute | ast.Subscript):
                stored, loaded = changed(read, ctx=ast.Store()), changed(target, ctx=ast.Load())
                yield 1.6, ast.Assign([stored], loaded)  # written backwards
        case ast.Assign([ast.Name() as first, ast.Name() as second], value):  # x = y = draw()
            targets = ast.copy_location(ast.Tuple([first, second], ast.Store()), node)
            yield 1.5, ast.Assign([targets], build("E, E", value))
        case ast.AugAssign(target, op, value):
            yield 1.3, ast.Assign([target], value)
            for other, cost in OPERATORS.get(type(op), {}).items():
                operand = guard_call(EXPONENT, value, value) if other is ast.Pow else value
                yield cost, ast.AugAssign(target, other(), operand)
            # An array that is changed in place is changed for the caller too.
            anew = ast.BinOp(changed(target, ctx=ast.Load()), op, value)
            yield 2, ast.Assign([target], ast.copy_location(anew, node))
        case ast.Return(None):
            for text in "0", "_math_.inf", "_Vec3_(0, 0, 0)", "False", "True":
                yield 1.5, ast.Return(build(text, node))
            yield from ((1.8 + a.cost, ast.Return(build(a.text, node))) for a in scope.atoms)
            yield from ((2, jump()) for jump in (ast.Break, ast.Continue))
        case ast.Break() | ast.Continue() | ast.Return():
            yield from ((2, jump()) for jump in (ast.Break, ast.Continue) if jump is not type(node))
        case ast.If(test, body, []):
            step = ast.copy_location(ast.Expr(build("_step_()", test)), node)
            yield 2.5, ast.While(test, [step, *body], [])


def _stored(name: str, at: ast.AST) -> ast.expr:
    return ast.copy_location(ast.Name(name, ast.Store()), at)


def _renamings(node: ast.stmt, scope: Scope) -> Iterator[tuple[float, Any]]:
    """One slip that shows in several places of a line: two names swapped, or one for another."""
    parts = [part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute)]
    counts = Counter(getattr(part, "id", None) or getattr(part, "attr", "") for part in parts)
    kinds = {atom.text.rpartition(".")[2]: atom.kind for atom in scope.atoms}
    kinds |= {name: family[0] for family in reversed(FAMILIES) for name in family}
    for a, b in combinations([name for name in counts if name in kinds], 2):
        if kinds[a] == kinds[b]:
            yield 1.9, partial(renamed, node, {a: b, b: a})
    for a in (name for name, count in counts.items() if count > 1 and name in kinds):
        for b in (name for name in kinds if name != a and kinds[name] == kinds[a]):
            other = f"_{b}_" if f"_{b}_" in TOOLS and a in scope.around.written else b
            yield 2.2, partial(renamed, node, {a: other})


def _of_block(holder: ast.AST, field: str) -> Iterator[Edit]:
    """A line that is indented wrongly, one that stands too soon, or `if` for `elif`."""
    block: list[Any] = getattr(holder, field)
    places = [place for place, statement in enumerate(block) if not is_guard(statement)]

    def edit(cost: float, moved: ast.stmt, first: int, last: int, *new: ast.stmt) -> Edit:
        made = [*block[:first], *new, *block[last + 1 :]]
        return Edit(cost, moved.lineno, holder, field, None, _given(made))

    for place, after in zip(places, [*places[1:], None], strict=False):
        statement = block[place]
        nests = isinstance(statement, ast.For | ast.While | ast.If) and not statement.orelse
        body = [inner for inner in statement.body if not is_guard(inner)] if nests else []
        if len(body) > 1:
            rest = statement.body[: statement.body.index(body[-1])]
            yield edit(2, body[-1], place, place, changed(statement, body=rest), body[-1])
            later = [inner for inner in statement.body if inner is not body[0]]
            yield edit(2.6, body[0], place, place, body[0], changed(statement, body=later))
        if shorter := _dedented(statement):
            yield edit(1.9, shorter[1], place, place, *shorter)
        match statement:
            case ast.If(orelse=[ast.If() as other]):
                yield edit(1.8, other, place, place, changed(statement, orelse=[]), other)
            case ast.Assign([ast.Name(name)]):
                yield from _resets(statement, name, block[place + 1 :])
        if after is None:
            continue
        following = block[after]
        if nests and isinstance(statement, ast.If) and isinstance(following, ast.If):
            yield edit(1.8, following, place, after, changed(statement, orelse=[following]))
        if nests:
            longer = changed(statement, body=[*statement.body, following])
            yield edit(2.2, following, place, after, longer)
        elif isinstance(statement, ast.If):
            yield edit(2.2, following, place, after, _indented(statement, following))
        if isinstance(following, ast.For | ast.While):
            inside = changed(following, body=[following.body[0], statement, *following.body[1:]])
            yield edit(2.6, statement, place, after, inside)
        if not _is_remark(statement):
            yield edit(2.8, statement, place, after, following, statement)


def _dedented(node: ast.stmt) -> tuple[ast.stmt, ast.stmt] | None:
    """An `if` without the last line of its last `else` or `elif`, and that line."""
    match node:
        case ast.If(orelse=[ast.If(body=[*body, last], orelse=[]) as inner]) if body:
            return changed(node, orelse=[changed(inner, body=body)]), last
        case ast.If(orelse=[inner]) if found := _dedented(inner):
            return changed(node, orelse=[found[0]]), found[1]
        case ast.If(orelse=[*body, last]) if body:
            return changed(node, orelse=body), last
    return None


def _indented(node: ast.If, following: ast.stmt) -> ast.If:
    """An `if` with one more line in its last branch."""
    match node.orelse:
        case []:
            return changed(node, body=[*node.body, following])
        case [ast.If() as inner]:
            return changed(node, orelse=[_indented(inner, following)])
    return changed(node, orelse=[*node.orelse, following])


def _resets(assignment: ast.stmt, name: str, rest: list[ast.stmt]) -> Iterator[Edit]:
    """A variable that is set once, where a later loop that changes it should set it each turn."""
    for loop in (node for statement in rest for node in ast.walk(statement)):
        if isinstance(loop, ast.For | ast.While):
            names = (node for node in ast.walk(loop) if isinstance(node, ast.Name))
            if any(node.id == name and isinstance(node.ctx, ast.Store) for node in names):
                step, *body = loop.body
                made = [step, assignment, *body]
                yield Edit(2.2, assignment.lineno, loop, "body", None, _given(made))
