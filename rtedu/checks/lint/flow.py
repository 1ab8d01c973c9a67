"""The slips of loops, and of the statements that leave them."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from rtedu.checks.lint.meanings import Slip
from rtedu.engine.language import tr

ZERO = re.compile(r"0|0\.0|\w+\((0(\.0)?(, )?){3}\)|np\.zeros\(3\)")
JUMPS = ast.Return, ast.Break, ast.Continue, ast.Raise


def of_flow(tree: ast.AST) -> Iterator[Slip]:
    for node in ast.walk(tree):
        yield from _one_turn(node)
        for field in "body", "orelse":
            if isinstance(block := getattr(node, field, None), list):
                yield from _after_a_jump(block)
                yield from _overwritten(block)


def _one_turn(loop: ast.AST) -> Iterator[Slip]:
    if isinstance(loop, ast.For | ast.While) and (last := _ending(loop.body)):
        if not any(isinstance(node, ast.Continue) for node in ast.walk(loop)):
            hint = tr(
                "The loop on line {loop} never gets to a second turn, because line {line} ends it. "
                "Should that line come after the loop?",
                loop=loop.lineno,
                line=last.lineno,
            )
            yield "loop-runs-once", last.lineno, hint


def _overwritten(block: list[ast.stmt]) -> Iterator[Slip]:
    """A total starts at zero, and each turn of a loop sets it anew without reading it."""
    for place, start in enumerate(block):
        match start:
            case ast.Assign([ast.Name(name)], value) if ZERO.fullmatch(ast.unparse(value)):
                users = (each for each in block[place + 1 :] if _mentions(each, name))
                loop = next(users, None)
            case _:
                continue
        if not isinstance(loop, ast.For) or len(_mentions(loop, name)) != 1:
            continue
        jumps = any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop))
        for statement in () if jumps else _every_turn(loop):
            if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name:
                hint = tr(
                    "Line {line} sets `{name}` anew in each turn of the loop, so only the last "
                    "turn counts. Should it add to it?",
                    line=statement.lineno,
                    name=name,
                )
                yield "last-turn-only", statement.lineno, hint


def _mentions(tree: ast.AST, name: str) -> list[ast.Name]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == name]


def _every_turn(loop: ast.For) -> Iterator[ast.stmt]:
    """Its statements that are under no condition."""
    for statement in loop.body:
        if any(isinstance(node, ast.Continue) for node in ast.walk(statement)):
            return
        yield from _every_turn(statement) if isinstance(statement, ast.For) else [statement]


def _ending(block: list[ast.stmt]) -> ast.stmt | None:
    """The last `return` or `break`, if every way through `block` meets one."""
    for statement in block:
        if isinstance(statement, ast.Return | ast.Break):
            return statement
        if isinstance(statement, ast.If) and _ending(statement.body):
            if last := _ending(statement.orelse):
                return last
    return None


def _after_a_jump(block: list[ast.stmt]) -> Iterator[Slip]:
    """Not what ends in a jump itself: that is the stub's `raise`, or an earlier attempt."""
    for jump, following in pairwise(block):
        idle = isinstance(following, ast.Pass) or isinstance(
            getattr(following, "value", None), ast.Constant | ast.UnaryOp
        )
        if isinstance(jump, JUMPS) and not isinstance(block[-1], JUMPS):
            if not idle or isinstance(following, ast.Assign | ast.AugAssign):
                hint = tr(
                    "Line {line} never runs, because line {jump} leaves before it.",
                    line=following.lineno,
                    jump=jump.lineno,
                )
                yield "never-runs", following.lineno, hint
            return
