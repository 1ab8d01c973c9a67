"""What makes compiled code safe for a beginner: it can be stopped, and it cannot crash.

Every compiled function takes two hidden last arguments: how deep in recursion it is, and the
address of a flag that asks it to stop. It returns one of Numba's status codes, or one of ours.
The cause of a failure is not kept: the interpreter takes that sample again and raises it.
"""

from typing import Any

from numba import types
from numba.core import cgutils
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
def require(context: Any, condition: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        fail_if(builder, builder.not_(args[0]))

    return types.none(types.boolean), emit


@intrinsic
def refuse_nan(context: Any, ray: Any) -> Any:
    """`rtedu.scene.refuse_nan`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        fail_if(builder, cgutils.true_bit, NAN_RAY)

    return types.none(ray), emit
