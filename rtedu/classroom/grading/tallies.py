"""How a class did in each exercise, and who made each mistake."""

import math
from collections import Counter
from dataclasses import dataclass, field

from rtedu.checks import Result
from rtedu.classroom.grading.grades import Row
from rtedu.classroom.grading.marks import error_line

# These say that an answer is wrong, but not what was misunderstood.
UNEXPLAINED = {"mismatch", "stopped", "crash"}


@dataclass
class Mistake:
    exercise: str
    diagnosis: str
    exception: str  # its class, so that a NameError and a ZeroDivisionError are two mistakes
    example: str = ""  # what one of them was told
    among: float = math.inf  # how many diagnoses that verdict had
    students: list[Row] = field(default_factory=list)


class Tallies:
    def __init__(self) -> None:
        self.passed, self.wrong, self.blank = Counter[str](), Counter[str](), Counter[str]()
        self._mistakes: dict[tuple[str, str, str], Mistake] = {}

    def add(self, row: Row, result: Result) -> None:
        counter = self.passed if result.passed else self.wrong if result.attempted else self.blank
        counter[result.exercise] += 1
        for diagnosis in result.diagnoses if result.attempted else ():
            exception = result.exception if diagnosis in ("exception", "syntax-error") else ""
            key = result.exercise, diagnosis, exception
            mistake = self._mistakes.setdefault(key, Mistake(*key))
            mistake.students.append(row)
            # Hints are for a whole verdict, so the best example has the fewest other mistakes.
            if len(result.diagnoses) < mistake.among:
                told = " ".join(result.hints) or result.evidence.partition("\n")[0]
                mistake.example = error_line(result) if exception else told
                mistake.among = len(result.diagnoses)

    @property
    def mistakes(self) -> list[Mistake]:
        """The commonest first, and those without a known cause last."""
        return sorted(
            self._mistakes.values(),
            key=lambda m: (m.diagnosis in UNEXPLAINED, -len(m.students), m.exercise, m.diagnosis),
        )
