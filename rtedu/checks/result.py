"""A verdict, as data."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rtedu.checks.exercise import Drawing
from rtedu.checks.explaining import wording
from rtedu.engine.language import later, tr

ONLY_ANSWERED = later("an answer is given")  # the one part of a private exercise, for students


class Part(NamedTuple):
    """One named part of an exercise."""

    name: str
    passed: bool | None  # None if the check ended before it
    share: float  # of the exercise's points; 0 for a part that is required but earns nothing
    diagnosis: str | None = None


class SourceLine(NamedTuple):
    """A line of the learner's code, as a verdict shows it."""

    file: str
    function: str  # "" outside any function
    number: int
    text: str
    marked: bool  # whether it is one of the result's `lines`


@dataclass(frozen=True, repr=False)
class Result:
    """How an answer did. It displays itself."""

    exercise: str
    parts: tuple[Part, ...]
    score: float  # from 0 to 1
    diagnoses: tuple[str, ...] = ()  # short stable names, such as "no-offset"
    hints: tuple[str, ...] = ()
    evidence: str = ""
    notes: tuple[str, ...] = ()  # remarks that cost nothing
    figure: Drawing | None = field(default=None, compare=False)
    lines: tuple[int, ...] = ()  # up to three, with a slip or where a small edit makes it pass
    listing: tuple[SourceLine, ...] = ()  # those lines, among their neighbours
    blamed: tuple[str, ...] = ()  # other exercises, whose wrong answers this one calls
    exception: str = ""  # the class of the exception that the answer raised, if that is its fault
    lesson: str = ""  # where to read up; "" for a pass and for a slip of Python
    section: str = ""
    link: str = ""  # to that section, from the folder of exercises
    jointly: bool = False  # whether it takes an edit at every one of `lines`
    hints_first: bool = False  # whether the hints can be understood before the evidence

    @property
    def passed(self) -> bool:
        return all(part.passed for part in self.parts)

    @property
    def diagnosis(self) -> str | None:
        """The first thing that is wrong, or None on a pass."""
        return self.diagnoses[0] if self.diagnoses else None

    @property
    def attempted(self) -> bool:
        return self.diagnosis != "not-attempted"

    @property
    def only_answered(self) -> bool:
        return [part.name for part in self.parts] == [ONLY_ANSWERED]

    @property
    def headline(self) -> str:
        if not self.attempted:
            return tr("{exercise}: not attempted", exercise=self.exercise)
        if self.passed and self.only_answered:
            return tr("{exercise}: answered, marked after hand-in", exercise=self.exercise)
        if self.passed:
            return tr("{exercise}: passed", exercise=self.exercise)
        return tr(
            "{exercise}: not right yet ({score:.0%} of the points)",
            exercise=self.exercise,
            score=self.score,
        )

    @property
    def cause(self) -> str:
        """The sentences that say what is wrong, with no table of numbers. A pass has none."""
        words = "" if self.passed or self.hints_first else wording.words(self.evidence)
        return "\n".join(filter(None, (words, *self.hints)))

    @property
    def message(self) -> str:
        """The whole verdict, as plain text."""
        return wording.text(self)

    @property
    def marked_source(self) -> str:
        """The listing as plain text, or "" if no line was found."""
        return wording.marked_source(self)

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        return wording.page(self)


class CheckFailed(AssertionError):
    """What `check` raises, so that a notebook stops there and an autograder sees it."""

    def _render_traceback_(self) -> list[str]:
        """IPython prints this in place of a traceback. The verdict is already on show."""
        return str(self).splitlines()[:1]
