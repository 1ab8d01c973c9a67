"""What runs on Gradescope: grade `submission/`, and write `results/results.json`."""

import json
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rtedu.checks.registry import EXERCISES
from rtedu.classroom.export.gradescope import GRADER_MB, SETTINGS, ZIP
from rtedu.classroom.grading import commands
from rtedu.classroom.grading.confinement import probe
from rtedu.classroom.grading.job import Settings
from rtedu.classroom.grading.marks import Marks
from rtedu.courses.course import Course, is_course
from rtedu.courses.workspace import using_course
from rtedu.engine.errors import summary
from rtedu.engine.language import tr, translated, using_language
from rtedu.engine.writing import write_whole

NO_POINTS = {"score": 0, "max_score": 0}
# Where a container finds its limit in bytes, under the second and the first version of cgroups.
MEMORY_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def results(root: Path) -> dict[str, Any]:
    source = root / "source"
    job = json.loads((source / SETTINGS).read_bytes())
    course = Course.load(source / "course") if is_course(source / "course") else Course.built_in()
    with using_course(course), using_language(job["language"]):
        extras = [source / "extras" / name for name in job["extras"]]
        memory = notebook_memory(job["memory"])
        settings = commands.make_settings(None, job["timeout"], memory, extras, False)
        settings = _confined(settings, root, job.get("trust_submissions", False))
        [marks] = commands.check_work([root / "submission"], settings, job["lessons"])
        tests = [
            test for name, parts in job["private"].items() for test in _tests(marks, name, parts)
        ]
        errors = [
            tr("The first error in notebook {lesson}\n{error}", lesson=lesson, error=error)
            for lesson, error in marks.errors.items()
            if error
        ]
        causes = [tr("Needs attention: {cause}", cause=cause) for cause in marks.attention]
        if causes and marks.results and any(job["private"].values()):
            # These can quote what an answer did with a private part's inputs.
            name, output = tr("Needs attention"), "\n\n".join(causes)
            tests.append(
                {"name": name, "output": output, "visibility": "after_published"} | NO_POINTS
            )
            causes = []
        return {
            "score": marks.total,
            "output": "\n\n".join([*causes, *errors, tr("Seed: {seed}", seed=settings.seed)]),
            "output_format": "text",
            "test_output_format": "text",
            "tests": tests,
            "extra_data": {"confinement": settings.confinement},
        }


def notebook_memory(asked: int) -> int:
    """In MB. An answer that hoards memory must be stopped before the whole container is."""
    for file in MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            limit = int(Path(file).read_text()) // 10**6
            asked = min(asked, max(limit - GRADER_MB, GRADER_MB))
    return asked


def _confined(settings: Settings, root: Path, trusted: bool) -> Settings:
    """Gradescope's kernel may lack Landlock. Its container holds nothing else that is private, so
    it is enough that the submission runs as another user, who cannot open these folders."""
    closed = [root / name for name in ("results", "submission", "source/course", "source/extras")]
    closed += [root / "source" / name for name in (ZIP, "library/rtedu/course")]
    for path in filter(Path.exists, closed):
        path.chmod(0o700)
    found = probe.findings()
    needed = {guard: held for guard, held in found.held.items() if guard not in probe.BY_LANDLOCK}
    if not trusted and not all(needed.values()):
        raise ValueError(
            tr(
                "submissions cannot be confined here: {cause}. To run them all the same, add "
                '"trust_submissions": true to {file} in the autograder.',
                cause=probe.shortfall([found], needed),
                file=SETTINGS,
            )
        )
    return replace(settings, confinement=found.held)


def _tests(marks: Marks, name: str, private: Collection[str]) -> Iterator[dict[str, Any]]:
    """A verdict may show a private part's input, so it waits until the grades are published."""
    exercise, result = EXERCISES[name], marks.results.get(name)
    yield {
        "name": name,
        "score": marks.points(name),
        "max_score": exercise.points,
        "status": "passed" if result and result.passed else "failed",
        "output": result.message if result else tr("It was not graded. The reason is given above."),
        "visibility": "after_published" if private else "visible",
    }
    shown = [part for part in (result.parts if result else ()) if part.name not in private]
    if private and (shown := [part for part in shown if part.name in exercise.part_names]):
        yield {
            "name": tr("{name}: the parts that are not private", name=name),
            **NO_POINTS,
            "status": "passed" if all(part.passed for part in shown) else "failed",
            "output": "\n".join(
                f"{'✓' if part.passed else '✗'} {translated(part.name)}" for part in shown
            ),
            "visibility": "visible",
        }


def main(root: Path) -> None:
    (root / "results").mkdir(exist_ok=True)
    try:
        outcome = results(root)
    except Exception as error:
        cause = tr(
            "The autograder failed, so this is no mark. Tell your lecturer.\n{error}",
            error=summary(error),
        )
        write_whole(root / "results" / "results.json", json.dumps({"score": 0, "output": cause}))
        raise
    write_whole(root / "results" / "results.json", json.dumps(outcome, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
