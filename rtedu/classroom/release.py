"""Make the built-in course's exercises/ from its solutions/: python -m rtedu.classroom.release"""

from nbformat import NotebookNode, from_dict

from rtedu.courses import handouts
from rtedu.courses.course import Course
from rtedu.engine.language import ENGLISH
from rtedu.engine.writing import write_whole


def release(solution: NotebookNode) -> NotebookNode:
    """The learner's version of a notebook of solutions."""
    return from_dict(handouts.without_answers(solution))


if __name__ == "__main__":
    course = Course.built_in()
    for path in course.notebooks("solutions", ENGLISH):
        exercise = handouts.without_answers(handouts.read(path), ENGLISH)
        write_whole(course.root / "exercises" / path.name, handouts.dumps(exercise))
