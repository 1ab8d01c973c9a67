"""An answer as source that can be edited: its functions, their defaults, and its constants."""

import ast
import copy
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from rtedu.checks.search import source
from rtedu.checks.search.edits import Edit, edits
from rtedu.checks.search.guards import Steps, guard, is_guard, unguarded
from rtedu.checks.search.observed import SEEN, Observer, Sight, is_generator, kind_of
from rtedu.checks.search.scope import Surroundings
from rtedu.checks.search.source import Place
from rtedu.checks.search.trees import TOOLS
from rtedu.usercode.copies import Copy
from rtedu.usercode.reach import reached

MOST_NUMBERS = 14


@dataclass(eq=False)
class Piece:
    """A function's tree, or an expression that gives one of its defaults or a global's value."""

    function: FunctionType
    tree: Any
    span: range
    default: int | None = None
    constant: str | None = None

    @property
    def is_value(self) -> bool:
        return isinstance(self.tree, ast.Expression)

    def place(self, line: int) -> Place:
        code = self.function.__code__
        name = code.co_qualname.rpartition("<locals>.")[2]
        return Place(code.co_filename, "" if self.constant else name, line, self.span)


class Program:
    """Makes copies of `answer` from its pieces, as they stand at that moment."""

    def __init__(self, answer: Any, steps: Steps) -> None:
        self.answer, self.observer = answer, Observer()
        self.tools = TOOLS | steps.names() | {SEEN: self.observer.see}
        survey = Copy(answer)
        self.functions: list[Piece] = []
        self.values: list[Piece] = []
        for function in {id(f.__code__): f for f in survey.functions}.values():
            if tree := source.definition(function.__code__):
                self.functions.append(Piece(function, tree, _span(tree)))
                for place, default in enumerate(tree.args.defaults):
                    if _is_formula(default):
                        value = Piece(function, ast.Expression(default), _span(tree), default=place)
                        self.values.append(value)
        files = {piece.function.__code__.co_filename: piece.function for piece in self.functions}
        for function in files.values():
            self.values += _constants(function, set(survey.named))
        for piece in self.functions:
            guard(piece.tree)
        self._guarded = {id(p.function.__code__): self._code(p, p.tree) for p in self.functions}

    def watched(self) -> Any:
        """The answer as it is, reporting to the observer."""
        codes = {
            id(piece.function.__code__): self._code(piece, self.observer.watching(piece.tree, True))
            for piece in self.functions
        }
        return self._copy(codes, self.values, self.observer.watching)

    def guarded(self, edited: Piece | None = None) -> Any:
        """The answer with its steps counted."""
        codes = self._guarded
        if edited and not edited.is_value:
            codes = codes | {id(edited.function.__code__): self._code(edited, edited.tree)}
        return self._copy(codes, self.values if edited and edited.is_value else ())

    def plain(self, edited: Piece) -> Any:
        """The answer as the learner would have it after the edit."""
        if edited.is_value:
            return self._copy({}, self.values)
        code = self._code(edited, unguarded(edited.tree))
        return self._copy({id(edited.function.__code__): code}, ())

    def draws(self) -> bool:
        """Whether the answer uses random numbers: those of a generator, or the global ones."""
        seen = (sight.value for sight in self.observer.sights.values())
        names = (name for piece in self.functions for name in _names(piece.tree))
        return any(map(is_generator, seen)) or bool({"random", "rng"}.intersection(names))

    def _code(self, piece: Piece, tree: Any) -> CodeType:
        return source.compiled(tree, piece.function.__code__)

    def _copy(self, codes: dict[int, CodeType], values: Sequence[Piece], wrap: Any = None) -> Any:
        made = Copy(self.answer, codes, extra=self.tools)
        for piece in sorted(values, key=lambda piece: piece.constant is None):
            names = made.namespace(piece.function.__globals__)
            tree = wrap(piece.tree) if wrap else piece.tree
            value = eval(compile(tree, piece.function.__code__.co_filename, "eval"), names)
            if piece.constant:
                names[piece.constant] = value
            else:
                function = made.of(piece.function)
                defaults = enumerate(function.__defaults__)
                function.__defaults__ = tuple(
                    value if place == piece.default else old for place, old in defaults
                )
        return made.value

    def edits(self, right_answer: Any) -> Iterator[tuple[Piece, Edit]]:
        """All of them. A right answer lends its numbers, in case the slip is one of those."""
        pieces = self.functions + self.values
        nodes = [node for piece in pieces for node in ast.walk(piece.tree)]
        own = [node.value for node in nodes if isinstance(node, ast.Constant)]
        candidates = (*_numbers_in(right_answer), *own)
        numbers: list[Any]
        numbers = [n for n in candidates if type(n) in (int, float) and n not in (0, 1, 2, -1)]
        numbers = [n for n in dict.fromkeys(numbers) if abs(n) < 1e30][:MOST_NUMBERS]
        seen = (sight.value for sight in self.observer.sights.values())
        words = [
            w for w in dict.fromkeys(w for w in (*own, *seen) if type(w) is str) if w.isidentifier()
        ]
        for piece in pieces:
            around = _surroundings(piece, self.observer.sights, numbers, words)
            yield from ((piece, edit) for edit in edits(piece.tree, around))


def _span(node: Any) -> range:
    return range(node.lineno, node.end_lineno + 1)


def _names(tree: ast.AST) -> Iterator[str]:
    """Those of the variables and the attributes that it reads."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield node.id if isinstance(node, ast.Name) else node.attr


def _is_formula(node: ast.expr) -> bool:
    """Whether it is safe and quick to work out again: it calls only mathematics."""
    for part in ast.walk(node):
        if isinstance(part, ast.Call):
            name = ast.unparse(part.func)
            if not name.startswith("math.") and name not in ("Vec3", "normalize", "np.array"):
                return False
    return not any(isinstance(part, ast.Lambda | ast.comprehension) for part in ast.walk(node))


def _constants(function: FunctionType, named: set[str]) -> Iterator[Piece]:
    """The assignments beside `function` that gave the globals in `named` their present values."""
    for statement in source.statements(function.__code__.co_filename):
        match statement:
            case ast.Assign([ast.Name(name)], value) if name in named and _is_formula(value):
                tree, names = ast.Expression(value), function.__globals__
                with suppress(Exception):
                    now = eval(compile(tree, "", "eval"), copy.copy(names))
                    if kind_of(now) != "function" and repr(now) == repr(names[name]):
                        yield Piece(function, tree, _span(statement), constant=name)


def _numbers_in(function: Any) -> Iterator[Any]:
    """Those that a function and its helpers spell out or name."""
    if isinstance(function, FunctionType):
        helpers = sorted(reached(function) - {function}, key=lambda helper: helper.__qualname__)
        for each in function, *helpers:
            yield from each.__code__.co_consts
            yield from map(each.__globals__.get, each.__code__.co_names)


def _surroundings(
    piece: Piece, sights: dict[int, Sight], numbers: list[float], words: list[str]
) -> Surroundings:
    nodes = [node for node in ast.walk(piece.tree) if not is_guard(node)]
    chains = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    formulas = [node for node in nodes if isinstance(node, ast.Call | ast.BinOp)]
    distinct = {ast.dump(node): node for node in formulas if id(node) in sights}
    function = piece.function
    return Surroundings(
        function.__name__,
        sights,
        function.__globals__,
        {text for text in map(ast.unparse, chains) if not text.startswith("_")},
        numbers,
        words,
        list(distinct.values()),
        set(function.__code__.co_varnames) - {*_names(piece.tree), "_", "self"},
    )
