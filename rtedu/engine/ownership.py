"""Tell the learner's functions and classes from the library's, and look inside their objects."""

import sys
from types import FunctionType, MemberDescriptorType
from typing import Any

from rtedu.engine.errors import is_library


def is_learners(thing: type | FunctionType) -> bool:
    """Whether a class or a function was written in a notebook, or in a file of the learner's."""
    if isinstance(thing, FunctionType):
        return not is_library(thing.__code__.co_filename)
    if thing.__module__ == "__main__":
        return True
    file = getattr(sys.modules.get(thing.__module__), "__file__", None)
    return file is not None and not is_library(file)


def fields(instance: Any) -> dict[str, Any]:
    """An object's own attributes, whether it keeps them in a dict, in slots or as a NamedTuple."""
    slots = (
        name
        for kind in type(instance).__mro__
        for name, member in vars(kind).items()
        if isinstance(member, MemberDescriptorType)
    )
    names = *getattr(type(instance), "_fields", ()), *slots
    held = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    return held | dict(getattr(instance, "__dict__", {}))
