"""`rtedu check`: a learner's own notebooks, graded as a lecturer would, and the next step."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from rtedu.checks import EXERCISES, Part, Result
from rtedu.checks.registry import by_lesson
from rtedu.classroom.choosing import chosen
from rtedu.classroom.finding import find_workspace
from rtedu.classroom.grading import commands, progress
from rtedu.classroom.grading.job import Settings
from rtedu.classroom.grading.marks import Marks
from rtedu.classroom.grading.submissions import Student
from rtedu.classroom.saved_work import entries, renamed, saved_work
from rtedu.classroom.standing import next_step
from rtedu.classroom.workspace import differing
from rtedu.courses import handouts, record
from rtedu.courses.course import Course, is_course
from rtedu.courses.workspace import Workspace, current_course
from rtedu.engine.console import say
from rtedu.engine.language import tr


def check(
    paths: Sequence[Path],
    course: Path | None,
    seed: int | None,
    timeout: float,
    memory: int,
    extras: Sequence[Path],
    as_json: bool,
) -> int:
    """Print the results, and give the exit status."""
    paths = list(dict.fromkeys(_meant(path, course) for path in paths)) or [_own_exercises(course)]
    workspace = Workspace.around(paths[0])
    in_one = workspace or any(map(is_course, [paths[0], *paths[0].resolve().parents]))
    with chosen(course, paths[0] if in_one else Path()):
        with redirect_stdout(sys.stderr):  # a lecturer's files may print as they load
            settings = commands.make_settings(seed, timeout, memory, extras, pictures=False)
            whole = workspace and [path.resolve() for path in paths] == [
                workspace.root / "exercises"
            ]
            if whole and not extras:
                everything = [_check_begun(paths[0], settings)]
            else:
                everything = commands.check_work(paths, settings)
        states, homes = _states(everything), None
        if workspace and not any("solutions" in path.parts for path in paths):
            record.note(workspace, entries(workspace, states))
            saved, homes = saved_work(workspace)
            states = {**saved, **states}
        step = next_step(states, homes)
        if as_json:
            print(json.dumps(progress.as_data(everything, settings.seed, step), indent=2))
        else:
            asked = [m for m, path in zip(everything, paths, strict=True) if not path.is_dir()]
            say(*progress.progress_table(everything, asked))
            say(tr("Seed: {seed}", seed=settings.seed), "")
            say(
                *progress.still_to_fix(states, step),
                step.sentence(workspace.root if workspace else None),
            )
    return 0 if progress.all_well(everything) else 1


def _check_begun(folder: Path, settings: Settings) -> Marks:
    """A notebook that is still as it was handed out needs no kernel."""
    course, lessons = current_course(), by_lesson()
    places = {folder / f"{course.lessons.get(each)}.ipynb": each for each in lessons}
    present = {path for path in handouts.files_in(folder) if ".ipynb" in path.name.lower()}
    if not present or not present <= places.keys():  # only matching can place the others
        return commands.check_work([folder], settings)[0]
    changed = {path.name for path in differing(folder.resolve().parent, ["exercises"])}
    begun = [places[path] for path in present if path.name in changed]
    marks = Marks(Student(str(folder)), [])
    if begun:
        [marks] = commands.check_work([folder], settings, begun)
    for lesson in {places[path] for path in present} - set(begun):
        for name in lessons[lesson]:
            names, required = EXERCISES[name].part_names, EXERCISES[name].required
            share = 1 / (len(names) - len(required))
            parts = tuple(Part(part, None, 0 if part in required else share) for part in names)
            marks.results[name] = Result(name, parts, 0, ("not-attempted",))
    return marks


def _meant(path: Path, course: Path | None) -> Path:
    """A lesson's number, name or notebook, or an exercise's id, stands for its exercises."""
    if path.exists():
        workspace, own = Workspace.around(path), path.resolve()
        if workspace and own.parent == workspace.root / "lessons":
            exercises = workspace.root / "exercises" / own.name
            return exercises if exercises.is_file() else path
        return path
    if len(path.parts) == 1 and (
        workspace := find_workspace(Course.load(course) if course else None)
    ):
        with chosen(course, workspace.root) as followed:
            word = EXERCISES[path.name].lesson if path.name in EXERCISES else path.stem
            for lesson, stem in followed.lessons.items():
                if word in (lesson, stem) or word.zfill(len(lesson)) == lesson:
                    place = f"exercises/{stem}.ipynb"
                    return workspace.root / renamed(workspace).get(place, place)
    return path


def _own_exercises(course: Path | None) -> Path:
    workspace = find_workspace(Course.load(course) if course else None)
    if workspace is None:
        raise ValueError(
            tr("there is no workspace here. Go into yours, or name the notebooks to check")
        )
    return workspace.root / "exercises"


def _states(everything: Sequence[Marks]) -> dict[str, str]:
    """Of two notebooks with the same exercise, the better counts."""
    results = [result for marks in everything for result in marks.results.values()]
    results.sort(key=lambda result: (result.passed, result.attempted))
    return {result.exercise: record.state(result.passed, result.attempted) for result in results}
