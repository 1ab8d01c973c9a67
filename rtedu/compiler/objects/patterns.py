"""Class patterns of the `match` statement."""

from rtedu.compiler.ir.builder import Builder
from rtedu.compiler.types.lattice import Unset
from rtedu.compiler.types.values import NOTHING, Value, tuple_of


def match_class(ir: Builder, subject: Value, cls: Value, keywords: Value, count: int) -> Value:
    """The attributes that the pattern takes apart, or None if `subject` is of another class."""
    if not isinstance(cls.known, type):
        ir.refuse(cls)
    positional = ir.program.class_attribute(cls.known, "__match_args__")
    whole = count == 1 and cls.known in (bool, int, float, str, tuple, list, dict)
    if count and not whole and (positional is Unset or len(positional) < count):
        ir.fail()
    names = [*(positional[:count] if count and not whole else ()), *keywords.known]

    def attempt(one: Value) -> Value:
        def parts() -> Value:
            return tuple_of(*[one] * whole, *(ir.apply(getattr, one, name) for name in names))

        return ir.choose(ir.apply(isinstance, one, cls).part, parts, lambda: NOTHING)

    return ir.split(subject, attempt)
