"""What lets a check be written once, whether the answer is in this process or in another."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from rtedu.usercode import deadline

T = TypeVar("T")

link: Any = None  # in a judge, the `Link` to the process of the answers


def is_remote(value: Any) -> bool:
    """Whether `value` stands for an object or an exception of that process."""
    return hasattr(type(value), "_stands_for")


def beside(function: Callable[..., T], *args: Any) -> T:
    """Call a function of the library's in the process where its arguments are."""
    return link.run(function, *args) if any(map(is_remote, args)) else function(*args)


def call_all(
    function: Any, inputs: Sequence[tuple[Any, ...]], read: Callable[[Any], Any] | None = None
) -> list[Any]:
    """`function(*args)` for each of `inputs`. For a method of an answer's, that is one message.

    `read` is applied to each result at once, and crosses to the answer's process as an input does.
    """
    if is_remote(function):
        return link.run(call_all, function, inputs, read)
    return [read(function(*args)) if read else function(*args) for args in inputs]


def stopwatch() -> deadline.Clock:
    """Processor seconds from now, with those of the answers' process."""
    if link is None:
        return deadline.stopwatch()
    clock, began = link.clock, link.clock()
    return lambda: clock() - began
