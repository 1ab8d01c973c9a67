"""Each language is whole and up to date, and its notebooks have the code of the English ones."""

import ast
import io
import re

import pytest
from babel.messages.pofile import read_po

from rtedu.checks import EXERCISES
from rtedu.classroom.authoring.students_catalogues import catalogues
from rtedu.classroom.translating.catalogues import Catalogue
from rtedu.classroom.translating.sources import sources
from rtedu.courses import handouts
from rtedu.courses.course import Course
from rtedu.engine.language import ENGLISH, languages_in, using_language

COURSE = Course.built_in()
pytestmark = pytest.mark.parametrize("language", languages_in(COURSE.translations)[1:])


def test_nothing_is_missing_or_stale(language):
    catalogues = [Catalogue(source, language) for source in sources(COURSE, language)]
    problems = [problem for each in catalogues for problem in each.problems()]
    folders = {source.translations / language for source in sources(COURSE, language)}
    orphans = {p for f in folders for p in f.rglob("*.po")} - {each.path for each in catalogues}
    problems += [f"{path} has no source" for path in orphans]
    assert not problems, "\n".join([*problems, "docs/languages.md says how to translate."])


def shape(code):
    """The code without its comments and the words of its strings."""
    tree = ast.parse(re.sub(r"(?m)^[%!].*", "", code))
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):  # a translation may put the fields in another order
            fields = (value for value in node.values if isinstance(value, ast.FormattedValue))
            node.values = sorted(fields, key=ast.dump)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return ast.dump(tree)


@pytest.mark.parametrize("folder", ["lessons", "exercises", "solutions"])
def test_the_code_and_the_metadata_are_the_english_ones(language, folder):
    pairs = zip(COURSE.notebooks(folder, ENGLISH), COURSE.notebooks(folder, language), strict=True)
    for paths in pairs:
        for ours, theirs in zip(*(handouts.read(path)["cells"] for path in paths), strict=True):
            assert ours | {"source": ""} == theirs | {"source": ""}
            if ours["cell_type"] == "code":
                assert shape(ours["source"]) == shape(theirs["source"]), theirs["source"]
                assert handouts.checked(ours["source"]) == handouts.checked(theirs["source"])


def test_a_verdict_links_to_a_heading_that_the_lesson_has(language):
    with using_language(language):
        lessons = {path.stem: handouts.read(path) for path in COURSE.notebooks("lessons")}
        for exercise in filter(lambda each: each.section, EXERCISES.values()):
            name = COURSE.lessons[exercise.lesson]
            text = "\n".join(cell["source"] for cell in lessons[name]["cells"])
            for section in exercise.section, *exercise.sections:
                assert COURSE.heading(name, section) in re.findall(r"(?m)^#+ (.*)", text)


def test_a_students_copy_keeps_every_heading_that_a_verdict_links_to(language):
    files = catalogues(COURSE, {})
    for exercise in filter(lambda each: each.section, EXERCISES.values()):
        name = COURSE.lessons[exercise.lesson]
        kept = read_po(io.BytesIO(files[f"translations/{language}/lessons/{name}.po"]))
        assert all(heading in kept for heading in (exercise.section, *exercise.sections))
