"""How a class did in each exercise, and who made each mistake."""

from collections import Counter
from dataclasses import dataclass, field

from rtedu.checks import Result
from rtedu.classroom.grading.grades import Row

# These say that an answer is wrong, but not what was misunderstood.
UNEXPLAINED = {"mismatch", "stopped", "crash"}


@dataclass
class Mistake:
    exercise: str
    diagnosis: str
    exception: str  # its class, so that a NameError and a ZeroDivisionError are two mistakes
    example: str  # what the first of them was told
    students: list[Row] = field(default_factory=list)


class Tallies:
    def __init__(self) -> None:
        self.passed, self.wrong, self.blank = Counter[str](), Counter[str](), Counter[str]()
        self._mistakes: dict[tuple[str, str, str], Mistake] = {}

    def add(self, row: Row, result: Result) -> None:
        name = result.exercise
        (self.passed if result.passed else self.wrong if result.attempted else self.blank)[
            name
        ] += 1
        # Hints come in the order of their diagnoses, but a diagnosis may have none.
        paired = len(result.hints) == len(result.diagnoses)
        for place, diagnosis in enumerate(result.diagnoses if result.attempted else ()):
            exception = ""
            example = result.hints[place] if paired else "" if place else " ".join(result.hints)
            if not example and not place:
                example = result.evidence.partition("\n")[0]
            key = name, diagnosis, exception
            self._mistakes.setdefault(key, Mistake(*key, example)).students.append(row)

    @property
    def mistakes(self) -> list[Mistake]:
        """The commonest first, and those without a known cause last."""
        return sorted(
            self._mistakes.values(),
            key=lambda m: (m.diagnosis in UNEXPLAINED, -len(m.students), m.exercise, m.diagnosis),
        )
