"""Edits to Numba's intermediate form of a function, made before its types are inferred."""

from collections.abc import Iterator
from types import FunctionType
from typing import Any

from numba.core import analysis, bytecode, errors, interpreter, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions

from rtedu.engine.jit import guards, operators


class _Reader(interpreter.Interpreter):
    def _var_used_in_binop(self, name: str, value: Any) -> bool:
        # This turns off a shortcut that loses the value in `if (hit := ...) is not None`.
        return True


def read(function: FunctionType) -> Any:
    """The intermediate form of `function`, with the guards' hidden parameters added."""
    identity = bytecode.FunctionIdentity.from_function(function)
    if identity.is_generator:
        raise errors.UnsupportedError("a generator would lose the hidden arguments")
    form = _Reader(identity).interpret(bytecode.ByteCode(identity))
    form.arg_names = *form.arg_names, *guards.HIDDEN
    form.arg_count += len(guards.HIDDEN)
    return form


def _call(block: Any, function: Any, argument: ir.Var) -> list[ir.Assign]:
    """Statements that call `function(argument)`. The last one's target is the result."""
    place = argument.loc
    name, result = block.scope.make_temp(place), block.scope.make_temp(place)
    return [
        ir.Assign(ir.Global("rewritten", function, place), name, place),
        ir.Assign(ir.Expr.call(name, [argument], (), place), result, place),
    ]


def _maybe_unset(blocks: dict[int, Any]) -> list[str]:
    """The variables that some path reads before it sets them."""
    needs, sets = analysis.compute_use_defs(blocks)
    growing = True
    while growing:
        growing = False
        for label, block in blocks.items():
            for following in block.terminator.get_targets():
                if more := needs[following] - sets[label] - needs[label]:
                    needs[label] |= more
                    growing = True
    return sorted(name for name in needs[min(blocks)] if not name.startswith("$"))


def _check_unbound(blocks: dict[int, Any]) -> None:
    """Fail where Python raises UnboundLocalError. Numba reads zeros, or a null sphere, there."""
    entry = blocks[min(blocks)]
    bound = {name: entry.scope.make_temp(entry.loc) for name in _maybe_unset(blocks)}

    def mark(name: str, value: bool) -> ir.Assign:
        return ir.Assign(ir.Const(value, entry.loc), bound[name], entry.loc)

    def checked(block: Any) -> Iterator[Any]:
        for statement in block.body:
            target = statement.target.name if isinstance(statement, ir.Assign) else None
            names = [variable.name for variable in statement.list_vars()]
            if target:
                names.remove(target)
            for name in sorted(bound.keys() & names):
                yield from _call(block, guards.require, bound[name])
            yield statement
            if target in bound:
                yield mark(target, True)

    for block in blocks.values():
        block.body = list(checked(block))
    entry.body[:0] = [mark(name, False) for name in bound]


def _spread_vectors(block: Any) -> Iterator[Any]:
    """Let f(*vector) compile."""
    for statement in block.body:
        value = getattr(statement, "value", None)
        if isinstance(value, ir.Expr) and value.op == "call" and value.vararg is not None:
            yield from (steps := _call(block, operators.as_tuple, value.vararg))
            value.vararg = steps[-1].target
        yield statement


@register_pass(mutates_CFG=False, analysis_only=False)
class Rewrite(FunctionPass):
    _name = "rtedu_rewrite"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        _check_unbound(blocks)
        for block in blocks.values():
            block.body = list(_spread_vectors(block))
        state.func_ir._definitions = build_definitions(blocks)
        return True
