"""What the names in a learner's function stand for, where that is certain without running it."""

import ast
import builtins
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rtedu.checks.search.observed import children
from rtedu.checks.search.source import Definition, definition
from rtedu.geometry import Hit, Quad, Ray, Sphere
from rtedu.scene import Scene
from rtedu.usercode.ownership import is_learners
from rtedu.vector import Vec3

# The functions of these modules, and the others here, do nothing but give a result.
PURE_MODULES = (
    "math", "rtedu.vector", "rtedu.optics", "rtedu.geometry", "rtedu.sampling", "rtedu.tracers",
    "rtedu.microfacets", "rtedu.lights",
)  # fmt: skip
PURE = (
    abs, min, max, sum, round, sorted, reversed, pow, int, float, Vec3, Ray, np.clip, np.round,
    np.array, np.sum, np.mean, np.dot, np.cross, np.where, np.append, np.sort, np.reshape,
)  # fmt: skip
PURE_METHODS = {
    "normalize", "length", "dot", "cross", "at", "intersect", "blocked", "clip", "astype", "round",
    "reshape", "flatten", "transpose", "mean", "sum", "copy",
}  # fmt: skip
METHODS = {"normalize", "intersect", "blocked", "random", "uniform", "any"}
# Some object may have data of these names, so they count as methods only after a TypeError.
LIKELY_METHODS = PURE_METHODS | {"area", "min", "max"}
# The data of the library's objects. A method of the learner's may have the same name.
DATA = {
    name
    for kind in (Hit, Scene, Sphere, Quad, Ray, Vec3, np.ndarray)
    for name in (*dir(kind), *getattr(kind, "__dataclass_fields__", ()))
    if not callable(getattr(kind, name, None))
}
MISUSED = re.compile(r"Error: .*'(method|function|builtin_function_or_method)'")

Slip = tuple[str, int, str]  # a diagnosis, a line and a hint


def walk(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each part that runs with `node`, after the part that holds it."""
    for _, _, child in children(node):
        yield node, child
        yield from walk(child)


class Meanings:
    """`tree` is the source of `function`. `error` has any exception that the answer raised."""

    def __init__(self, function: FunctionType, tree: Definition, error: str = "") -> None:
        self.function, self.tree, self.error = function, tree, error
        self.mistyped = bool(MISUSED.search(error))  # a function was taken for its result
        nodes = list(ast.walk(tree))
        self.variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
        self.variables |= {n.id for n in nodes if isinstance(n, ast.Name) and _is_stored(n)}
        self.variables |= {n.asname or n.name for n in nodes if isinstance(n, ast.alias)}
        self.variables |= set(function.__code__.co_freevars)
        methods = {id(each) for n in nodes if isinstance(n, ast.ClassDef) for each in n.body}
        self.inner = {
            node.name: node
            for node in nodes[1:]
            if isinstance(node, ast.FunctionDef) and not node.decorator_list
            if id(node) not in methods
        }

    def value(self, node: ast.AST) -> Any:
        """That of a global or of a module's attribute, or else None."""
        match node:
            case ast.Name(name) if name not in self.variables and name not in self.inner:
                return self.function.__globals__.get(name, getattr(builtins, name, None))
            case ast.Attribute(owner, name) if isinstance(module := self.value(owner), ModuleType):
                return vars(module).get(name)
        return None

    @cached_property
    def _classes(self) -> list[type]:
        """All that the learner has, since a check may hand one of them to this function."""
        values = list(self.function.__globals__.values())
        return [value for value in values if isinstance(value, type) and is_learners(value)]

    def _members(self, name: str) -> list[Any]:
        return [vars(cls)[name] for cls in self._classes if name in vars(cls)]

    @cached_property
    def owner(self) -> type | None:
        """The class that has this function as a method."""
        return next(
            (c for c in self._classes if vars(c).get(self.function.__name__) is self.function), None
        )

    @cached_property
    def _attributes(self) -> list[ast.Attribute]:
        members = (member for cls in self._classes for member in vars(cls).values())
        trees = (definition(each.__code__) for each in members if isinstance(each, FunctionType))
        nodes = (node for tree in trees if tree for node in ast.walk(tree))
        return [node for node in nodes if isinstance(node, ast.Attribute)]

    @cached_property
    def data(self) -> set[str]:
        """The attributes that the learner's classes declare or assign."""
        names = {node.attr for node in self._attributes if _is_stored(node)}
        for cls in self._classes:
            with suppress(Exception):
                names |= set(inspect.get_annotations(cls))
        return names

    @cached_property
    def asked(self) -> list[str]:
        """Those that they read, as often as they do."""
        return [node.attr for node in self._attributes if not _is_stored(node)]

    def is_function(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name) and node.id in self.inner:
            return node.id not in self.variables
        if (value := self.value(node)) is not None:
            return inspect.isroutine(value) or isinstance(value, np.ufunc)
        if not isinstance(node, ast.Attribute) or _is_stored(node):
            return False
        if members := self._members(node.attr):
            own = getattr(node.value, "id", "") == "self" or node.attr not in DATA
            methods = all(isinstance(member, FunctionType) for member in members)
            return own and methods and node.attr not in self.data
        if node.attr == "all":  # `scene.lamps.all` is a tuple
            return isinstance(node.value, ast.Compare)
        known = node.attr in METHODS or (self.mistyped and node.attr in LIKELY_METHODS)
        return known and node.attr not in self.data

    def is_pure(self, call: ast.Call, within: frozenset[int] = frozenset()) -> bool:
        """Whether the call is sure to do nothing but give a result."""
        callee, value = call.func, self.value(call.func)
        if any(keyword.arg in ("out", "copy", None) for keyword in call.keywords):
            return False
        if isinstance(callee, ast.Name) and callee.id in self.inner:
            return self._gives_only(self.inner[callee.id], within)
        if isinstance(value, np.ufunc):
            return len(call.args) <= value.nin
        if any(value is each for each in PURE):
            return value is not np.clip or len(call.args) < 4
        if value is not None and not is_learners(value):
            module = getattr(value, "__module__", None) or ""
            if isinstance(value, type):
                return is_dataclass(value) and module.startswith("rtedu.")
            return inspect.isroutine(value) and module.startswith(PURE_MODULES)
        if value is None and isinstance(callee, ast.Attribute):
            members = self._members(callee.attr)
            if not members:
                return callee.attr in PURE_METHODS
            return all(_is_pure(member, within) for member in members)
        return _is_pure(value, within)

    def _gives_only(self, tree: Definition, within: frozenset[int]) -> bool:
        """`within` stands for the functions that are being asked about already."""
        key = hash((self.function.__code__.co_filename, tree.lineno))
        if key in within or isinstance(tree, ast.Lambda):
            return True
        parameters = {arg.arg for arg in tree.args.args}
        for _, node in walk(tree):
            match node:
                case ast.Global() | ast.Nonlocal() | ast.Yield() | ast.YieldFrom() | ast.Assert():
                    return False
                case ast.Attribute() | ast.Subscript() if _is_stored(node):
                    return False
                case ast.AugAssign(ast.Name(name)) if name in parameters:  # it may be an array
                    return False
                case ast.Expr(ast.Call() as call) if not self.is_pure(call, within | {key}):
                    return False
        return any(isinstance(node, ast.Return) and node.value for _, node in walk(tree))


def _is_pure(function: Any, within: frozenset[int]) -> bool:
    tree = definition(function.__code__) if isinstance(function, FunctionType) else None
    return tree is not None and Meanings(function, tree)._gives_only(tree, within)


def _is_stored(node: Any) -> bool:
    return not isinstance(node.ctx, ast.Load)
