"""The built-in functions, and what tracers use of `math` and the rest of the standard library."""

import functools
import logging
import math
import operator
import typing
from collections.abc import Callable
from enum import Enum
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from rtedu.compiler.fallback import Cause
from rtedu.compiler.frontend.flow import Paused
from rtedu.compiler.ir.builder import (
    INTRINSICS,
    STAND_INS,
    Builder,
    intrinsic_for,
    real_class,
    stands_for,
)
from rtedu.compiler.objects import iteration, numbers, sequences
from rtedu.compiler.objects.calls import special
from rtedu.compiler.objects.numbers import as_double, as_word, fold, is_number
from rtedu.compiler.types import tables
from rtedu.compiler.types.lattice import BIG, FLOAT, INT, RAISED, TEXT, Unset
from rtedu.compiler.types.values import (
    MISSING,
    NOTHING,
    UNKNOWN,
    Value,
    boolean,
    itself,
    tuple_of,
    whole,
)
from rtedu.engine import language

# Classes


def _class(ir: Builder, value: Value) -> type:
    cls = value.type.cls
    if cls is Paused or value.type is RAISED:  # Their real classes are not known.
        ir.refuse(value)
    return real_class(cls)


@intrinsic_for(type)
def _type(ir: Builder, value: Value, /) -> Value:
    return ir.variants(value, lambda one: itself(_class(ir, one)))


@intrinsic_for(isinstance)
def _isinstance(ir: Builder, value: Value, classes: Value, /) -> Value:
    def holds(cls: type, wanted: Any) -> bool:
        try:
            return issubclass(cls if ir.is_stand_in else real_class(cls), wanted)
        except TypeError:  # as for a protocol with data
            ir.fail(Cause.CALL, "isinstance")

    def among(classes: Value) -> Value:
        wanted = _known(classes)
        if RAISED in value.type.options:
            ir.fail()
        if wanted is UNKNOWN or "__instancecheck__" in _own_checks(wanted):
            ir.fail(Cause.CALL, "isinstance")
        answers = {
            option: {holds(k.cls, wanted) for k in getattr(option, "variants", [option])}
            for option in value.type.options
        }
        if all(len(each) == 1 for each in answers.values()):
            return ir.is_among(value, [option for option in answers if True in answers[option]])
        result = boolean(ir.variants(value, lambda x: boolean(holds(x.type.cls, wanted))).part)
        true, false = ([o for o in answers if answer in answers[o]] for answer in (True, False))
        result.narrows = value, true, false
        return result

    return ir.split(classes, among)


def _known(value: Value) -> Any:
    if value.type.cls is tuple and hasattr(value.type, "fields") and value.known is UNKNOWN:
        items = tuple(map(_known, value.fields)) if not value.type.words else (UNKNOWN,)
        return UNKNOWN if any(item is UNKNOWN for item in items) else items
    return value.known


def _own_checks(wanted: Any) -> list[str]:
    """The methods of metaclasses that are not the standard library's."""
    several = wanted if isinstance(wanted, tuple) else typing.get_args(wanted) or (wanted,)
    bases = (base for each in several for base in type(each).__mro__)
    usual = "builtins", "abc", "enum", "typing", "types"
    return [name for base in bases if base.__module__ not in usual for name in vars(base)]


@intrinsic_for(callable)
def _callable(ir: Builder, value: Value, /) -> Value:
    def calls(cls: type | None) -> bool:
        return ir.program.class_attribute(cls or float, "__call__") is not Unset

    return ir.is_among(value, [option for option in value.type.options if calls(option.cls)])


# Conversions


def _conversion(function: Any, name: str, on_number: Callable[..., Value]) -> None:
    @intrinsic_for(function)
    def handler(ir: Builder, value: Value = whole(0), /, *base: Value) -> Value:  # noqa: B008
        if base:
            return fold(ir, function, value, *base) or ir.refuse(value, name)

        def one(value: Value) -> Value:
            if (
                (method := special(ir, value, name))
                and not is_number(value)
                or isinstance(method, FunctionType)
            ):
                return ir.apply(method, value)
            if is_number(value) or isinstance(value.known, str):
                return fold(ir, function, value) or on_number(ir, value)
            ir.lacks(value, name, "__index__", "__trunc__", "__float__", "isdigit")

        return ir.split(value, one)


_conversion(float, "__float__", lambda ir, x: Value(FLOAT, [as_double(ir, x)]))
_conversion(
    operator.index, "__index__", lambda ir, x: x if x.type is BIG else Value(INT, [as_word(ir, x)])
)
_conversion(int, "__int__", partial(numbers.rounded, how="trunc"))
_function: Any
for _function in math.floor, math.ceil, math.trunc:
    _conversion(
        _function, f"__{_function.__name__}__", partial(numbers.rounded, how=_function.__name__)
    )


@intrinsic_for(round)
def _round(ir: Builder, number: Value, ndigits: Value = NOTHING) -> Value:
    def one(value: Value) -> Value:
        if not is_number(value):
            method = special(ir, value, "__round__") or ir.refuse(value, "__round__")
            return ir.apply(method, value, *([] if ndigits is NOTHING else [ndigits]))
        if ndigits.known is None:
            return numbers.rounded(ir, value, "roundeven")
        return ir.apply(_round_to, value, ndigits)

    return ir.split(number, one)


def _round_to(x: Any, digits: int) -> Any:
    if isinstance(x, int | np.integer) and digits >= 0:
        return +x
    scale = 10.0 ** operator.index(digits)
    if not isinstance(x, float) or not 0 <= digits < 12 or abs(x * scale % 1 - 0.5) < 1e-4:
        raise ValueError  # Python goes by the decimal digits, so let it decide
    if not abs(x * scale) < 2**53:
        raise ValueError
    return 0 * x + math.copysign(round(x * scale) / scale, x)


# Text, which can be made and printed but not looked at


@intrinsic_for(print)
def _print(ir: Builder, /, *_: Value, sep: Any = "", end: Any = "", flush: Any = False) -> Value:
    return NOTHING


# These leave out the logger's lock and its cache. A message that is logged is left to Python.
STAND_INS[logging.Logger.isEnabledFor] = lambda log, level: (
    not log.disabled and log.manager.disable < level >= log.getEffectiveLevel()
)
STAND_INS[logging.debug] = lambda *args: logging.root.debug(*args)
STAND_INS[logging.info] = lambda *args: logging.root.info(*args)


def _example(value: Value) -> Any:
    if value.known is not UNKNOWN:
        return value.known
    if value.type.cls is tuple and hasattr(value.type, "shape") and value.type.depth:
        return tuple(map(_example, value.fields))
    cls = value.type.cls or float
    return cls(1) if issubclass(cls, int | float | str | np.generic) and not issubclass(
        cls, Enum
    ) else object()  # fmt: skip


def _text(function: Any) -> None:
    @intrinsic_for(function)
    def handler(ir: Builder, /, *args: Value, **keywords: Value) -> Value:
        def one(first: Value) -> Value:
            values = first, *args[1:]
            if not keywords and all(type(v.known) in (str, int, float) for v in values):
                return fold(ir, function, *values) or Value(TEXT)
            try:
                function(*map(_example, values), **{k: _example(v) for k, v in keywords.items()})
            except Exception:
                ir.fail()
            return Value(TEXT)

        return ir.split(args[0], one) if args else ir.constant("")


for _function in format, repr, str, str.format, str.__mod__:
    _text(_function)


for _function in language.tr, language.tr_n, language.translated:
    INTRINSICS[_function] = lambda ir, /, *args, **values: Value(TEXT)


@intrinsic_for(issubclass)
def _issubclass(ir: Builder, cls: Value, classes: Value, /) -> Value:
    return ir.split(cls, lambda x: fold(ir, issubclass, x, classes) or ir.refuse(x, "issubclass"))


# Over many items


def _extreme(better: Any) -> Callable[..., Value]:
    def handler(
        ir: Builder, first: Value, /, *rest: Value, key: Value = NOTHING, default: Value = MISSING
    ) -> Value:
        items: Any = (first, *rest)
        if not rest:
            first = iteration.underlying(ir, first)
            items = sequences.static_items(ir, first)
        if key is not NOTHING or not items:
            return ir.apply(_best, better, tuple_of(*items) if rest else first, key, default)
        best = items[0]
        for item in items[1:]:
            wins = ir.apply(bool, ir.apply(better, item, best)).part
            best = ir.choose(wins, lambda item=item: item, lambda best=best: best)  # type: ignore[misc]
        return best

    return handler


INTRINSICS[min], INTRINSICS[max] = _extreme(operator.lt), _extreme(operator.gt)


def _best(better: Any, items: Any, key: Any, default: Any) -> Any:
    pair = iteration.step(iteration.start(items))
    if pair is None:
        return default  # which fails if there is none, as an unset variable does
    best, cursor = pair
    score = best if key is None else key(best)
    for item in cursor:
        new = item if key is None else key(item)
        if better(new, score):
            best, score = item, new
    return best


STAND_INS[set] = tables.Set


@stands_for(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


@stands_for(math.prod)
def _prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@stands_for(any)
def _any(items: Any, /) -> bool:
    for item in items:
        if item:
            return True
    return False


@stands_for(all)
def _all(items: Any, /) -> bool:
    for item in items:
        if not item:
            return False
    return True


@stands_for(functools.reduce)
def _reduce(function: Any, items: Any, /, *first: Any) -> Any:
    cursor = iteration.start(items)
    result, cursor = (first[0], cursor) if first else iteration.step(cursor)
    for item in cursor:
        result = function(result, item)
    return result


@stands_for(operator.itemgetter)
def _itemgetter(key: Any, /) -> Any:
    return lambda thing: thing[key]


@intrinsic_for(operator.attrgetter)
def _attrgetter(ir: Builder, name: Value, /) -> Value:
    return ir.apply(partial, _attribute, name)


def _attribute(name: str, thing: Any) -> Any:
    return getattr(thing, name)
