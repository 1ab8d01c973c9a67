"""What makes compiled code safe for a beginner: it can be stopped, and it cannot crash.

Every compiled function takes two hidden last arguments: how deep in recursion it is, and the
address of a flag that asks it to stop. It returns one of Numba's status codes, or one of ours.
The cause of a failure is not kept: the interpreter takes that sample again and raises it.
"""

from typing import Any

from numba import types
from numba.core import analysis, cgutils, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.extending import intrinsic

HIDDEN = {"$depth": types.int64, "$stop": types.CPointer(types.uint8)}
FAILED, NAN_RAY = -10, -11

# Deeper than the interpreter goes, and 16 kB a call on the workers' stacks.
MAX_DEPTH = 4000


def fail_if(builder: Any, condition: Any, status: int = FAILED) -> None:
    """Leave the function at once, past any `except`."""
    with cgutils.if_unlikely(builder, condition):
        builder.ret(builder.function.ftype.return_type(status))


def poll_stop(builder: Any) -> None:
    flag = builder.load_atomic(builder.function.args[-1], "monotonic", 1)
    fail_if(builder, cgutils.is_not_null(builder, flag))


def hidden_arguments(builder: Any, recursive: bool) -> list[Any]:
    """The hidden arguments for a call. One that closes a cycle counts, and polls the flag."""
    depth, stop = builder.function.args[-2:]
    if recursive:
        poll_stop(builder)
        fail_if(builder, builder.icmp_signed(">=", depth, depth.type(MAX_DEPTH)))
        depth = builder.add(depth, depth.type(1))
    return [depth, stop]


@intrinsic
def _require(context: Any, condition: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        fail_if(builder, builder.not_(args[0]))

    return types.none(types.boolean), emit


@intrinsic
def refuse_nan(context: Any, ray: Any) -> Any:
    """`rtedu.scene.refuse_nan`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        fail_if(builder, cgutils.true_bit, NAN_RAY)

    return types.none(ray), emit


@register_pass(mutates_CFG=False, analysis_only=False)
class CheckUnbound(FunctionPass):
    """Fail where Python raises UnboundLocalError. Numba reads zeros, or a null sphere, there."""

    _name = "rtedu_check_unbound"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        entry = blocks[min(blocks)]
        uses, definitions = analysis.compute_use_defs(blocks)
        graph = analysis.compute_cfg_from_blocks(blocks)
        doubtful = analysis.compute_live_map(graph, blocks, uses, definitions)[min(blocks)]

        def variable(name: str) -> ir.Var:
            return entry.scope.redefine(name, entry.loc)

        def assign(target: ir.Var, value: Any) -> ir.Assign:
            return ir.Assign(value, target, entry.loc)

        bound = {name: variable("$bound") for name in doubtful if not name.startswith("$")}
        if not bound:
            return False
        require = variable("$require")
        for block in blocks.values():
            body = []
            for statement in block.body:
                assigns = isinstance(statement, ir.Assign)
                names = [var.name for var in statement.list_vars()]
                if assigns:
                    names.remove(statement.target.name)
                for name in sorted(bound.keys() & names):
                    call = ir.Expr.call(require, [bound[name]], (), statement.loc)
                    body.append(assign(variable("$checked"), call))
                body.append(statement)
                if assigns and statement.target.name in bound:
                    body.append(assign(bound[statement.target.name], ir.Const(True, entry.loc)))
            block.body = body
        entry.body[:0] = [assign(flag, ir.Const(False, entry.loc)) for flag in bound.values()]
        entry.body.insert(0, assign(require, ir.Global("require", _require, entry.loc)))
        state.func_ir._definitions = build_definitions(blocks)
        return True
