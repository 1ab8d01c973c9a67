"""Read the checks of a released course. `recorder` makes what is read here."""

import json
import pickle
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from rtedu.checks.exercise import Exercise
from rtedu.checks.handout.private import public
from rtedu.checks.handout.standins import Keys, Recorded
from rtedu.courses import upgrading
from rtedu.courses.course import Course
from rtedu.engine.errors import summary
from rtedu.engine.language import tr

FORMAT, INDEX = 2, "checks/index.json"


class RecordedExercise(Exercise):
    @property
    def right_answer(self) -> Any:
        """Recorded results cannot stand in for a learner's helper, which gets any input."""
        return next((each for each in self.library if each.__name__ == self.id), None)


def unpickle(contents: bytes, stand_in: Callable[[int], Any]) -> Any:
    """`stand_in` gives what takes the place of each function that was withheld, by its number."""
    return upgrading.unpickle(contents, cache(stand_in))


def load_exercise(files: Mapping[str, bytes]) -> Exercise:
    """From the files that `record` gave."""
    keys, rows = Keys(), pickle.loads(files["inputs"])
    exercise = unpickle(
        files["exercise"],
        lambda n: Recorded(keys, rows, partial(upgrading.unpickle, files[f"{n}"])),
    )
    return RecordedExercise(**vars(exercise))


def load_released(course: Course, built_in: Callable[[], Mapping[str, Exercise]]) -> list[Exercise]:
    """An exercise that the lecturer left as it was is only named, and is rtedu's own."""
    with course.archive() as archive:
        try:
            index = json.loads(archive.read(INDEX))
            if index["format"] not in (1, FORMAT):
                raise ValueError(tr("its format is number {index}", index=index["format"]))
            exercises = []
            for name, entry in index["exercises"].items():
                folder = f"checks/{name}/"
                members = (member for member in archive.namelist() if member.startswith(folder))
                if files := {each.removeprefix(folder): archive.read(each) for each in members}:
                    exercises.append(load_exercise(files))
                else:
                    exercises.append(public(built_in()[name], entry["private"]))
        except Exception as error:  # pickle and zipfile have one for each way of being damaged
            raise ValueError(
                tr(
                    "{filename} cannot be read ({error}). Download it again, and install the "
                    "same version of rtedu as your lecturer has.",
                    filename=archive.filename,
                    error=summary(error),
                )
            ) from error
    return exercises
