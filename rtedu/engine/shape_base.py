"""Let a shape be written as any sort of class: a plain one, or a dataclass, frozen or not.

Python lets a dataclass inherit only from one that is frozen alike. So `Shape` is no dataclass, and
lends its keys to each subclass as annotations, which `@dataclass` makes into keyword fields.
"""

import inspect
import sys
from dataclasses import KW_ONLY, MISSING, field
from typing import Any, ClassVar, dataclass_transform

from rtedu.engine import surfaces, validation, watching
from rtedu.engine.language import tr


@dataclass_transform(frozen_default=True)
class ShapeBase:
    _keys: ClassVar[dict[str, Any]]  # the check of each key, which `Shape` gives
    _has_keys: ClassVar[bool] = True
    _maps_class: ClassVar[type]
    # `surfaces.check_keys` sets these two on a shape that needs more than a plain colour texture.
    _maps: ClassVar[Any] = None
    _has_holes: ClassVar[bool] = False

    def __init__(self, *values: Any, **named: Any) -> None:
        given = dict(zip(self._keys, values, strict=False)) | named
        if len(given) < len(values) + len(named) or not given.keys() <= self._keys.keys():
            raise TypeError(
                tr(
                    "{kind} takes each of {keys} at most once, and nothing else, but got {names}",
                    kind=type(self).__name__,
                    keys=", ".join(self._keys),
                    names=", ".join([*list(self._keys)[: len(values)], *named]),
                )
            )
        validation.set_fields(self, **given)
        self.__post_init__()

    def __post_init__(self) -> None:
        surfaces.check_keys(self)

    def _corner_colors(self) -> Any:
        """A mesh's table of vertex colours, if it has one."""
        return None

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)
        watching.notice(self, name)

    def __init_subclass__(cls, keys: bool = True, **options: Any) -> None:
        """A kind with no `keys` has no surface of its own to be given, as a model has none."""
        super().__init_subclass__(**options)
        if not keys:
            _withhold_keys(cls)
        elif ShapeBase not in cls.__bases__ and "__dataclass_fields__" not in vars(cls):
            _lend_keys(cls)
            if surfaces.new_defaults(cls) and "__new__" not in vars(cls):
                cls.__new__ = staticmethod(_noting_unnamed)  # type: ignore[assignment,method-assign]


def _lend_keys(kind: Any) -> None:
    own, inherited = _annotations(kind), getattr(kind, "__dataclass_fields__", {})
    keys = [
        key for key in kind._keys if key not in inherited and not surfaces.is_computed(kind, key)
    ]
    for key in own.keys() & keys - vars(kind).keys():
        setattr(kind, key, MISSING)  # or `color: Vec3` would have a default, and have to come last
    if not any(note is KW_ONLY or str(note).endswith("KW_ONLY") for note in own.values()):
        own["_"] = KW_ONLY
    kind.__annotations__ = own | {key: Any for key in keys if key not in own}


def _withhold_keys(kind: Any) -> None:
    kind._has_keys = False
    for key in kind._keys:
        setattr(kind, key, field(default=getattr(kind, key), init=False, repr=False))
    kind.__annotations__ = _annotations(kind) | dict.fromkeys(kind._keys, Any)


def _annotations(kind: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):  # where they may name what is not yet defined
        from annotationlib import Format

        return inspect.get_annotations(kind, format=Format.FORWARDREF)
    return inspect.get_annotations(kind)


def _noting_unnamed(kind: Any, *values: Any, **named: Any) -> Any:
    """A base's `__init__` will fill in its own defaults. Note which ones `kind` has replaced."""
    shape = object.__new__(kind)
    given = [*inspect.signature(kind.__init__).parameters][1 : 1 + len(values)] + [*named]
    vars(shape)["_unnamed"] = tuple(key for key in surfaces.new_defaults(kind) if key not in given)
    return shape
