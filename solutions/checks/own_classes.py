"""Use a learner's class as their own program would: with their own vectors and rays."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rtedu.checks import Test, Through, Trial, Wrong, is_library, verdict
from rtedu.engine.language import later
from rtedu.vector import Vec3

from .own_vector import VECTOR

REPLACED = later("Your `Vector` fails its own check, so this was judged with the library's `Vec3`.")
BUILT_ON = later("This is built on your `Vector`, which fails its own check. Fix that first.")


@dataclass
class PlainRay:
    origin: Any
    direction: Any

    def at(self, t: float) -> Any:
        return self.origin + self.direction * t


class Kit(NamedTuple):
    """The classes that an answer's arguments are made of."""

    Vector: Any = Vec3
    Ray: Any = PlainRay

    def vector(self, v: Vec3) -> Any:
        return self.Vector(v.x, v.y, v.z)

    def ray(self, origin: Vec3, direction: Vec3) -> Any:
        return self.Ray(self.vector(origin), self.vector(direction))


def kit_of(answer: Any) -> Kit:
    """The `Vector` and the `Ray` that the answer's own code sees, if the learner has any."""
    methods = (m for kind in getattr(answer, "__mro__", ()) for m in vars(kind).values())
    own = [
        function.__globals__
        for function in (answer, *methods)
        if inspect.isfunction(function) and not is_library(function.__code__.co_filename)
    ]

    def find(name: str, otherwise: Any) -> Any:
        found = next((names[name] for names in own if callable(names.get(name))), otherwise)
        return otherwise if getattr(found, "__module__", "").startswith("rtedu.") else found

    return Kit(find("Vector", Vec3), find("Ray", PlainRay))


@dataclass(frozen=True, eq=False)
class Used:
    """Runs `test` on the function that `use(answer, kit)` makes of a class.

    `example(kit)` gives arguments for the class, which must take them before anything is judged.
    """

    example: Callable[[Kit], tuple[Any, ...]]
    use: Callable[[Any, Kit], Callable[..., Any]]
    test: Test

    @property
    def names(self) -> Sequence[str]:
        return self.test.names

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        kit = kit_of(trial.answer)
        verdicts, ended = self._verdicts(trial, kit)
        if (ended or any(verdicts)) and kit.Vector is not Vec3 and not trial.screening:
            if not verdict(VECTOR, kit.Vector, trial.seed, trial.patience, explain=False).passed:
                again, stopped = self._verdicts(trial, kit._replace(Vector=Vec3))
                if stopped or any(again):
                    trial.notes.add(BUILT_ON)
                else:
                    verdicts, ended = again, None
                    trial.notes.add(REPLACED)
        yield from verdicts
        if ended:
            raise ended

    def screen(self, trial: Trial) -> bool:
        return self._through(kit_of(trial.answer)).screen(trial)

    def _through(self, kit: Kit) -> Through:
        return Through(lambda answer: self.use(answer, kit), self.test)

    def _verdicts(self, trial: Trial, kit: Kit) -> tuple[list[Wrong | None], Wrong | None]:
        """The verdict on each part, and what ended the check, if anything did."""
        verdicts: list[Wrong | None] = []
        try:
            with trial.through(self.example):
                arguments = trial.value(kit)
            trial.value(*arguments)
            for wrong in self._through(kit).run(trial):
                verdicts.append(wrong)
        except Wrong as ending:
            return verdicts, ending
        return verdicts, None
