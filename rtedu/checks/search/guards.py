"""Keep an edited answer harmless: count its steps, bound its numbers, and refuse it the disk."""

import ast
import copy
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

STEP, SMALL, EXPONENT = "_step_", "_small_", "_exponent_"
Tree = TypeVar("Tree", bound=ast.AST)


class OutOfSteps(BaseException):
    """Not an Exception, so that a learner's `except Exception` lets it through."""


class Steps:
    """A budget of calls and turns of loops, which gives the same result on every machine."""

    def __init__(self, limit: int) -> None:
        self.limit, self.taken, self.most = limit, 0, 0

    def restart(self) -> None:
        self.most, self.taken = max(self.most, self.taken), 0

    def step(self) -> bool:
        self.taken += 1
        if self.taken > self.limit:
            raise OutOfSteps
        return True

    def names(self) -> dict[str, Any]:
        """The globals that guarded code calls."""
        return {STEP: self.step, SMALL: _small, EXPONENT: _exponent}


# One multiplication or power of huge whole numbers can take hours, and nothing can interrupt it.
def _small(*values: Any) -> None:
    for value in values:
        kind = type(value)
        if kind is int:
            if value.bit_length() > 4096:
                raise OverflowError
        elif kind in (list, str, tuple, np.ndarray):
            if (value.size if kind is np.ndarray else len(value)) > 10**7:
                raise MemoryError


def _exponent(value: Any) -> Any:
    if type(value) is int and value > 200:
        raise OverflowError
    return value


def guard_call(name: str, at: Any, *args: ast.expr) -> ast.Call:
    function = ast.copy_location(ast.Name(name, ast.Load()), at)
    return ast.copy_location(ast.Call(function, list(args), []), at)


def is_guard(node: Any) -> bool:
    call = node.value if isinstance(node, ast.Expr) else node
    return isinstance(call, ast.Call) and getattr(call.func, "id", "") in (STEP, SMALL, EXPONENT)


def _statement(name: str, at: Any, *variables: str) -> ast.stmt:
    args = (ast.copy_location(ast.Name(variable, ast.Load()), at) for variable in variables)
    return ast.copy_location(ast.Expr(guard_call(name, at, *args)), at)


def guard(tree: ast.AST) -> None:
    """Put the guards into `tree`."""
    looped = {
        id(inner)
        for loop in ast.walk(tree)
        if isinstance(loop, ast.For | ast.While)
        for inner in ast.walk(loop)
    }
    for node in list(ast.walk(tree)):
        for field in ("body", "orelse") if id(node) in looped else ():
            if isinstance(block := getattr(node, field, None), list):
                block[:] = [new for old in block for new in (old, *_after(old))]
        match node:
            case ast.FunctionDef(args=args):
                parameters = (arg.arg for arg in args.args)
                node.body[:0] = _statement(STEP, node), _statement(SMALL, node, *parameters)
            case ast.For() | ast.While():
                node.body.insert(0, _statement(STEP, node))
            case ast.comprehension():
                node.ifs.insert(0, guard_call(STEP, node.iter))
            case ast.BinOp(op=ast.Pow()):
                node.right = guard_call(EXPONENT, node.right, node.right)


def _after(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return [_statement(SMALL, statement, name)]
    return []


class _Unguard(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.copy_location(ast.Pass(), node) if is_guard(node) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST | None:
        if is_guard(node):
            return self.visit(node.args[0]) if node.args else None
        return self.generic_visit(node)


def unguarded(tree: Tree) -> Tree:
    """A copy without the guards, as the compiler needs it."""
    return _Unguard().visit(copy.deepcopy(tree))


_sheltered: set[int] = set()  # the threads that are trying edits
_CHANGES = {"os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"}
_PROGRAMS = {"os.system", "os.exec", "os.fork", "os.startfile", "subprocess.Popen"}


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if not _sheltered or threading.get_ident() not in _sheltered:
        return
    writes = event in _CHANGES or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
    if event in _PROGRAMS or (writes and not _is_scratch(args[0])):
        raise PermissionError("an edit of the answer may not change anything outside itself")


def _is_scratch(file: Any) -> bool:
    """A test may have the answer write a temporary file. The learner's folder is never one."""
    if isinstance(file, int):
        return True
    path = os.path.abspath(os.fsdecode(file))
    return path.startswith(_scratch()) and not path.startswith(os.getcwd() + os.sep)


@cache
def _scratch() -> str:
    sys.addaudithook(_audit)  # for good, so not before the first search
    return os.path.join(tempfile.gettempdir(), "")


@contextmanager
def sheltered() -> Iterator[None]:
    """In this block, this thread can neither change the learner's files nor start a program."""
    _scratch()
    _sheltered.add(threading.get_ident())
    try:
        yield
    finally:
        _sheltered.discard(threading.get_ident())
