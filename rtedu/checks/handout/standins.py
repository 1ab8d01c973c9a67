"""What takes the place of a reference, a mistake's model, or a way to draw inputs."""

import copy
import dataclasses
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property, partial
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from rtedu.engine.language import tr
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

# An input is looked up exactly, and then to fewer digits, since sines differ between machines.
EXACT, ROUGH = 17, 6
_OF_SCENE = {field.name for field in dataclasses.fields(Scene)}


class NotRecorded(LookupError):
    """A students' copy has no result for this input."""


class Raised(NamedTuple):
    """The outcome of a call that ended in an exception."""

    error: Exception


class Keys:
    """Names for inputs, which are the same on every machine."""

    def __init__(self) -> None:
        self._scenes: dict[tuple[int, int], tuple[Scene, str]] = {}  # one serves many rays

    def of(self, call: Any, digits: int) -> bytes:
        return hashlib.blake2b(self._text(call, digits).encode(), digest_size=8).digest()

    def _text(self, value: Any, digits: int) -> str:
        if isinstance(value, float | np.floating):
            return f"{value if digits == EXACT else round(float(value), 9) + 0.0:.{digits}g}"
        if isinstance(value, Vec3 | tuple | list):
            return f"({','.join([self._text(item, digits) for item in value])})"
        if isinstance(value, Scene):
            if (key := (id(value), digits)) not in self._scenes:
                self._scenes[key] = value, self.of(_contents(value), digits).hex()
            return self._scenes[key][1]
        if isinstance(value, Rng | np.random.Generator):  # the answer may have drawn from it
            return "rng"
        if isinstance(value, Enum | type):
            return value.name if isinstance(value, Enum) else value.__name__
        if value is None or isinstance(value, int | str | bytes | complex | range):
            return ascii(value)
        if isinstance(value, set | frozenset):
            return str(sorted(self._text(item, digits) for item in value))
        return self._text(_contents(value), digits)


def _contents(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, FunctionType) and value.__code__.co_filename.startswith("<checks>"):
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        others = [each for each in enclosed if each is not value]
        return value.__code__.co_filename[-16:], value.__defaults__, others
    if isinstance(value, Scene):  # in the order that released copies were recorded with
        names = ["spheres", "camera", "sky", "environment", "others"]
        names += [f.name for f in dataclasses.fields(value) if f.init and f.name not in _OF_SCENE]
        return type(value), [getattr(value, name) for name in names]
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value) if field.init)
        return type(value), [getattr(value, name) for name in fields]
    return getattr(value, "__name__", None) or (type(value), value.__getstate__())


class Recorded:
    """Stands for a function, on the inputs that were recorded. Its results load on first use."""

    __name__ = "reference"

    def __init__(self, keys: Keys, rows: Mapping[bytes, int], load: Callable[[], Any]) -> None:
        self._keys, self._rows, self._load = keys, rows, load

    @cached_property
    def _outcomes(self) -> Mapping[int, Any]:
        return self._load()

    def __call__(self, *args: Any, **options: Any) -> Any:
        for digits in EXACT, ROUGH:
            row = self._rows.get(self._keys.of((args, options), digits), -1)
            if row in self._outcomes:
                outcome = self._outcomes[row]
                if isinstance(outcome, Raised):
                    raise copy.copy(outcome.error)
                return outcome
        raise NotRecorded(tr("this copy of the course has no recorded result for that input"))


@dataclasses.dataclass(frozen=True, eq=False)
class Draws:
    """Stands for a function that draws a list of inputs."""

    lists: Sequence[Any]

    def __call__(self, rng: np.random.Generator) -> Any:
        return self.lists[int(rng.integers(len(self.lists)))]


@dataclasses.dataclass(frozen=True, eq=False)
class Curve:
    """Stands for a function of cos θ."""

    values: np.ndarray

    @staticmethod
    def cosines(count: int = 20_000) -> np.ndarray:
        """In even steps of θ, and not at the poles, where a density may be infinite."""
        return -np.cos((np.arange(count) + 0.5) * np.pi / count)

    def __call__(self, cosines: Any) -> Any:
        return np.interp(cosines, self._cosines, self.values)

    @cached_property
    def _cosines(self) -> np.ndarray:
        return self.cosines(len(self.values))


class SameDraw:
    """Goes before a test, which then draws what it drew when its results were recorded."""

    names = ()

    def run(self, trial: Any) -> Iterator[None]:
        trial.rng = np.random.default_rng(0)
        return iter(())
