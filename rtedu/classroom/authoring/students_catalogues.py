"""The translations that go with a students' copy of the checks.

A course's whole catalogues would give away the hints of private exercises, and lessons that are
not released yet.
"""

from babel.messages import Message
from babel.messages.catalog import Catalog

from rtedu.checks.registry import EXERCISES
from rtedu.classroom.translating.catalogues import dumps, messages_in
from rtedu.courses import editions
from rtedu.courses.bundles import Files
from rtedu.courses.course import Course
from rtedu.engine.language import deferred, translated, using_language


def catalogues(course: Course, checks: Files) -> Files:
    """For each language: what the recorded `checks` can say, and the headings that they link to."""
    recorded = b"".join(data for name, data in checks.items() if name.endswith("/exercise"))

    def is_recorded(text: str) -> bool:
        """As data, or in the source of a function."""
        return text.encode() in recorded or repr(text)[1:-1].encode() in recorded

    files = Files()
    for language in (each for each in course.languages if (course.translations / each).is_dir()):
        folder = course.translations / language
        with using_language(language):  # a copy has only what `later` gave, with its values in
            said = {text: Message(text, translated(text)) for text in deferred()}
        for path in sorted(folder.glob(editions.OF_CHECKS)):
            said |= messages_in(path)
        kept = {"solutions/checks/recorded": [m for text, m in said.items() if is_recorded(text)]}
        for lesson, name in course.lessons.items():
            own = (each for each in EXERCISES.values() if each.lesson == lesson)
            sections = {heading for each in own for heading in (each.section, *each.sections)}
            found = messages_in(folder / "lessons" / f"{name}.po")
            kept[f"lessons/{name}"] = [found[text] for text in found if text in sections]
        for place, messages in kept.items():
            catalog = Catalog(language, fuzzy=False)
            for message in messages:
                catalog.add(message.id, message.string).flags.clear()
            files[f"{editions.FOLDER}/{language}/{place}.po"] = dumps(catalog)
    return files
