"""The manual's walk-throughs are run, and print what the manual says they do.

A step is an `sh` block with a `text` block right after it. In that text, … stands for any words of
a line, or for any lines if it is alone on its own. A block that begins with the comment `# name.py`
or `# name.toml` is saved under that name. Each page starts in an empty folder.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from course.courses import edit
from grading.handins import zipped
from grading.platforms import moodle_import, moodle_sheet

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\s*^```text\n(.*?)^```\n)?", re.S | re.M)
PROGRAMS = {"rtedu": [sys.executable, "-m", "rtedu"], "python": [sys.executable]}


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def is_shown(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + "\n"
        for line in shown.splitlines()
    )
    lines = printed.replace(os.sep, "/").splitlines()
    return bool(re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in lines)))


def run(line):
    """What a terminal shows. Only `rtedu check` may fail, as it does until all is solved."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "cat":
        return Path(*arguments).read_text("utf-8-sig")
    if program == "cd":
        return os.chdir(*arguments) or ""
    done = subprocess.run(
        [*PROGRAMS[program], *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        # Windows has no confinement, and these notebooks are the test's own.
        env=os.environ | {"PYTHONUTF8": "1", "RTEDU_TRUST_SUBMISSIONS": str(os.name == "nt")},
    )
    assert done.returncode == 0 or arguments[:1] == ["check"], done.stdout
    return done.stdout


PIXEL = """def pixel_direction(x, y, width, height, fov):
    size = 2 * math.tan(math.radians(fov) / 2) / height
    return normalize(Vec3(size * (x + 0.5 - width / 2), size * (height / 2 - y - 0.5), -1))"""
DEGREES = PIXEL.replace("math.radians(fov)", "fov")
HIT = """def hit_sphere(ray, center, radius):
    middle = dot(center - ray.origin, ray.direction)
    squared = radius**2 - length(ray.at(middle) - center) ** 2
    roots = [middle + sign * math.sqrt(squared) for sign in (-1, 1) if squared >= 0]
    return min((t for t in roots if t > 0), default=math.inf)"""
NEAREST = """def nearest_sphere(ray, spheres):
    hits = [(hit_sphere(ray, each.center, each.radius), n) for n, each in enumerate(spheres)]
    return min((hit for hit in hits if hit[0] < math.inf), default=(0, None))[1]"""
FIRST = NEAREST.replace("min((", "next((").replace("default=", "")
CLASS = {
    "Ann Lee": [PIXEL, HIT, NEAREST],
    "Bo Wu": [],
    "José Núñez": [DEGREES, HIT, NEAREST],
    "Mei Sato": [DEGREES, HIT],
    "Omar Aziz": [PIXEL, HIT, FIRST],
}


def first_week():
    """What the lecturer and the class do after each step of teaching.md."""
    [lessons] = [code for kind, code, _ in blocks(DOCS / "teaching.md") if kind == "toml"]
    description = Path("graphics/course.toml")
    edit(
        description, re.search(r"(?s)lessons = .*?]\n", description.read_text("utf-8"))[0], lessons
    )
    yield
    files = {}
    for key, (name, answers) in enumerate(CLASS.items(), 11):
        notebook = nbformat.read("handout/exercises/00_rays.ipynb", 4)
        by_start = {answer.partition("(")[0]: answer for answer in answers}
        for cell in notebook.cells:
            cell.source = by_start.get(cell.source.partition("(")[0], cell.source)
        saved = nbformat.writes(notebook)[: None if answers else 900]
        files[f"{name}_{key}_assignsubmission_file/00_rays.ipynb"] = saved
    Path("class.zip").write_bytes(zipped(files))
    Path("Grades.csv").write_bytes(moodle_sheet(dict(enumerate([*CLASS, "Ed Nash"], 11)), "6"))
    yield
    yield
    edit(Path("marks/grades.csv"), "Bo Wu,,,", "Bo Wu,2,1,0")
    yield
    assert "overrides" not in Path("marks/grades.csv").read_text("utf-8")  # no check had run
    assert moodle_import(Path("marks/upload.csv")) == {11: 6, 12: 3, 13: 4, 14: 2, 15: 4}
    yield


BY_HAND = {"teaching.md": first_week}  # what a page asks for besides its commands
PAGES = [
    page
    for page in sorted(DOCS.glob("*.md"))
    if page.name in BY_HAND or any(kind == "sh" and shown for kind, _, shown in blocks(page))
]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_print_what_is_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    by_hand = BY_HAND.get(page.name, lambda: iter(()))()
    for kind, code, shown in blocks(page):
        if named := re.match(r"# ([\w-]+\.(?:py|toml))\n", code):
            Path(named[1]).write_text(code, "utf-8")
        elif kind == "sh" and shown:
            printed = "".join(map(run, code.splitlines()))
            assert is_shown(shown, printed), f"{code}printed\n{printed}"
            next(by_hand, None)
    assert list(by_hand) == []


def test_only_what_is_marked_as_left_out_may_differ():
    assert is_shown("a … d\n…\ng\n", "a b c d\ne\nf\ng\n") and is_shown("a\n…\n", "a\n")
    for printed in "a b\nc d\ng\n", "a b d\ng\nh\n", "a b d\n":
        assert not is_shown("a … d\n…\ng\n", printed)
