"""The learner's vector class, judged by what expressions give."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from rtedu.checks import Args, Cases, Exercise, Rules, Text, Through, Trial, Wrong, same, slips
from rtedu.engine.language import later, tr
from rtedu.vector import Vec3

from .inputs import point

EXPRESSIONS: dict[str, Callable[[Any, Any, float], Any]] = {
    "a": lambda a, b, k: a,
    "a + b": lambda a, b, k: a + b,
    "a - b": lambda a, b, k: a - b,
    "-a": lambda a, b, k: -a,
    "a * b": lambda a, b, k: a * b,
    "a * k": lambda a, b, k: a * k,
    "k * a": lambda a, b, k: k * a,
    "a / k": lambda a, b, k: a / k,
    "a.dot(b)": lambda a, b, k: a.dot(b),
    "a.cross(b)": lambda a, b, k: a.cross(b),
    "a.length()": lambda a, b, k: a.length(),
    "a.normalize()": lambda a, b, k: a.normalize(),
}
GIVE_NUMBERS = "a.dot(b)", "a.length()"


def components(vector: Any) -> tuple[Any, Any, Any] | None:
    return None if vector is None else (vector.x, vector.y, vector.z)


def calculate(expression: str, a: Vec3, b: Vec3, k: float, slips: Collection[str] = ()) -> Any:
    result = EXPRESSIONS[expression](a, b, k)
    match expression:
        case "k * a" if "no-rmul" in slips:
            raise TypeError
        case "a * k" | "k * a" if "floats-only" in slips and isinstance(k, int):
            raise AttributeError
        case "a - b" if "difference-reversed" in slips:
            result = b - a
        case "a * b" if "product-is-dot" in slips:
            raise AttributeError  # a number has no `x`
        case "a / k" if "no-truediv" in slips:
            raise TypeError
        case "a.cross(b)" if "left-handed" in slips:
            result = -result
        case "a.cross(b)" if "cross-y-flipped" in slips:
            result *= Vec3(1, -1, 1)
        case "a.length()" if "length-squared" in slips:
            result = result**2
        case "a.normalize()" if "length-squared" in slips:
            result = a / a.dot(a)
    return result if expression in GIVE_NUMBERS else components(result)


SLIPS = {
    "no-rmul": later(
        "A number cannot stand on the left. Python asks the number first, and then looks for "
        "the vector's `__rmul__`."
    ),
    "floats-only": later(
        "`a * 2.0` works and `a * 2` does not. An `int` is not a `float`: it is simpler to "
        "ask whether the other operand is a vector."
    ),
    "no-truediv": later(
        "`a / k` raises a TypeError. Is there a method named `__truediv__`, and does it work with "
        "a number?"
    ),
    "difference-reversed": later("This is b − a. In `a - b`, `self` is `a`."),
    "product-is-dot": later(
        "`a * b` must be a vector, with the product of each pair of components."
    ),
    "left-handed": later("The cross product points the other way. x × y must be z."),
    "cross-y-flipped": later(
        "The y component of the cross product has the wrong sign. Each component comes from "
        "the one before it by turning x into y, y into z, and z into x."
    ),
    "length-squared": later("This is the square of the length."),
}


def operands(expressions: Collection[str], rng: np.random.Generator) -> list[Args]:
    numbers: list[Args] = [(Vec3(1, 2, 2), Vec3(4, -1, 3), 2)]
    numbers += [(point(rng), point(rng), sign * rng.uniform(0.5, 3)) for sign in (1, -1, 1)]
    return [(Text(expression), *each) for each in numbers for expression in expressions]


def calculator(Vector: Any) -> Callable[..., Any]:
    def calculated(expression: str, a: Vec3, b: Vec3, k: float) -> Any:
        result = EXPRESSIONS[expression](Vector(*a), Vector(*b), k)
        return result if expression in GIVE_NUMBERS else components(result)

    return calculated


def afterwards(Vector: Any) -> Callable[..., Any]:
    def operands_after(expression: str, a: Vec3, b: Vec3, k: float) -> Any:
        own = Vector(*a), Vector(*b)
        if not same(list(map(components, own)), [a, b], 1e-5):
            return None
        with suppress(Exception):  # an operation that is missing or broken fails its own part
            EXPRESSIONS[expression](*own, k)
        return list(map(components, own))

    return operands_after


def unchanged(after: Any, expression: str, a: Vec3, b: Vec3, k: float) -> Wrong | None:
    if after is None:
        return Wrong("mismatch", tr("A new vector does not keep the three numbers it is given."))
    if same(after, [a, b], 1e-5):
        return None
    return Wrong(
        "changes-operand",
        tr("`{expression}` changes a vector that it is given.", expression=str(expression)),
        tr("Whatever else holds that vector changes too. Return a new one."),
    )


class Made:
    """The class must take three numbers before anything else is asked of it."""

    names = ()

    def run(self, trial: Trial) -> Iterator[None]:
        trial.value(1.0, 2.0, 3.0)
        return iter(())


PARTS = {
    later("sums and differences"): ("a", "a + b", "a - b", "-a"),
    later("products and quotients"): ("a * b", "a * k", "k * a", "a / k"),
    later("dot and cross"): ("a.dot(b)", "a.cross(b)"),
    later("lengths"): ("a.length()", "a.normalize()"),
}
VECTOR = Exercise(
    "Vector",
    "14",
    "x, y, z",
    [
        Made(),
        Through(
            calculator,
            Cases(
                calculate,
                {name: partial(operands, part) for name, part in PARTS.items()},
                slips(calculate, SLIPS),
                redundant=("expression", "b", "k"),
            ),
        ),
        Through(
            afterwards,
            Rules(partial(operands, EXPRESSIONS), {later("operands are left alone"): unchanged}),
        ),
    ],
    points=3,
    library=[Vec3.__init__],
    section="A vector",
    sections={"One object, two names": "changes-operand"},
    solution=Vec3,
)
