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


def slots(cls: type) -> list[str]:
    members = (item for base in cls.__mro__ for item in vars(base).items())
    return [
        n for n, member in members if isinstance(member, MemberDescriptorType) and n[:2] != "__"
    ]


def fields(instance: Any) -> dict[str, Any]:
    """An object's own attributes, whether it keeps them in a dict, in slots or as a NamedTuple."""
    names = *getattr(type(instance), "_fields", ()), *slots(type(instance))
    held = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    return held | dict(getattr(instance, "__dict__", {}))
