"""What an exercise is made of: tests, their named parts, and the mistakes that they know."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from rtedu.engine.language import tr, translated

if TYPE_CHECKING:
    from rtedu.display.showing import Picture

# Drawing is slow beside checking, so a figure is a function that is called only to show it.
Drawing = Callable[[], "Picture"]


class Mistake(NamedTuple):
    """A known way to go wrong. It is named only when the answer behaves as `model` does.

    Several mistakes at once have their names joined by "+", and one line of `hint` each.
    """

    name: str
    hint: str
    model: Any


class Law(NamedTuple):
    """A law that an answer was measured to break. Its `hint` says what was measured."""

    name: str
    hint: str
    figure: Drawing | None = None


def together(laws: Iterable[Law | None]) -> Law | None:
    """Several broken laws as one, with the first of each name."""
    distinct: dict[str, Law] = {}
    for law in filter(None, laws):
        distinct.setdefault(law.name, law)
    if not distinct:
        return None
    figure = next((law.figure for law in distinct.values() if law.figure), None)
    return Law("+".join(distinct), "\n".join(law.hint for law in distinct.values()), figure)


def slips(model: Callable[..., Any], hints: Mapping[str, str], most: int = 2) -> list[Mistake]:
    """The mistakes of `model(..., slips=names)`, alone and up to `most` at once, fewest first."""
    return [
        Mistake(
            "+".join(names), "\n".join(map(hints.__getitem__, names)), partial(model, slips=names)
        )
        for count in range(1, most + 1)
        for names in itertools.combinations(hints, count)
    ]


class Wrong(Exception):
    """Why a part fails. A test yields it to go on to its next part, or raises it to end the check.

    `evidence` is what was seen, and `hint` is the cause, where that is known. A blank line
    in the evidence, which a `table` starts with, parts its words from the numbers to fold away.
    """

    def __init__(
        self, diagnosis: str, evidence: str, hint: str = "", figure: Drawing | None = None
    ) -> None:
        evidence, hint = translated(evidence), translated(hint)
        super().__init__(evidence)
        self.diagnosis, self.evidence, self.hint, self.figure = diagnosis, evidence, hint, figure
        self.exception = ""  # the class of the exception that the answer raised, if it did
        self.repeat: Callable[[], Any] | None = None  # makes the call again, if one is at fault
        self.hint_first = False  # whether the hint can be understood before the evidence
        self.tallied = False  # whether the evidence should start with the count of wrong inputs

    def because(self, cause: "Mistake | Law | None") -> "Wrong":
        """The same evidence, put down to `cause` if there is one."""
        if cause is None:
            return self
        figure = cause.figure if isinstance(cause, Law) else None
        wrong = Wrong(cause.name, self.evidence, cause.hint, figure or self.figure)
        wrong.exception, wrong.tallied, wrong.hint_first = self.exception, self.tallied, True
        return wrong


class Test(Protocol):
    """A kind of check, filled in for one exercise.

    The search for a line runs it on many edits of the answer. A slow test may add a method
    `screen(trial) -> bool`, which says from a quick look whether an edit could pass.

    `reference_fields` may name its fields that hold right answers, which never leave the judge.
    `input_fields` may name those that hold lists of inputs, or functions that draw such lists.
    """

    @property
    def names(self) -> Sequence[str]:
        """The names of its parts."""

    def run(self, trial: Any) -> Iterator[Wrong | None]:
        """For each part of a `Trial` in turn, what is wrong, or None if it passes."""


@dataclass(frozen=True)
class Exercise:
    """A function or a prediction that a learner writes, and how to judge it."""

    id: str  # the name that the learner defines
    lesson: str
    takes: str | None  # the function's parameters, as in "direction, normal"; None for a prediction
    tests: Sequence[Test]
    points: float = 2
    library: Sequence[Callable[..., Any]] = ()  # calling one of these is no answer
    # Parts that earn nothing, and without which nothing else does: in a bug hunt, those that the
    # starter code already passes. The other parts share the points equally.
    required: Sequence[str] = ()
    section: str = ""  # the heading in the lesson that a wrong answer is sent to
    solution: Any = None  # a right answer, where neither `library` nor a test's reference is one
    # Other headings, each with the diagnoses that are sent there, separated by spaces.
    sections: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        names = self.part_names
        if not self.id.isidentifier():
            raise ValueError(tr("an exercise's id must be a Python name, not {id!r}", id=self.id))
        if len(set(names)) < len(names):
            raise ValueError(
                tr("{id}: two parts have the same name, among {names}", id=self.id, names=names)
            )
        if not set(self.required) < set(names):
            raise ValueError(
                tr("{id}: `required` must be some of {names}, and not all", id=self.id, names=names)
            )

    def section_for(self, diagnoses: Iterable[str]) -> str:
        """The heading that explains the first of these that has one of its own."""
        own = {name: heading for heading, names in self.sections.items() for name in names.split()}
        return next((own[name] for name in diagnoses if name in own), self.section)

    @property
    def part_names(self) -> list[str]:
        return [name for test in self.tests for name in test.names]

    @property
    def right_answer(self) -> Any:
        """What can stand in for a learner's answer that another one calls, or None."""
        namesakes = (f for f in self.library if f.__name__ == self.id)
        references = (getattr(test, "reference", None) for test in self.tests)
        return next(filter(callable, (self.solution, *namesakes, *references)), None)

    @property
    def is_prediction(self) -> bool:
        return self.takes is None
