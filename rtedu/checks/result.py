"""A verdict, as data for a grader and as text or HTML for a learner."""

import html
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from rtedu.checks.exercise import Drawing
from rtedu.engine.console import columns
from rtedu.engine.language import later, tr, translated

# Mid-tones, which read on a light page and on a dark one. The marks say the same without colour.
GREEN, ORANGE, GREY = "#1a9e74", "#d9661f", "#8a8a8a"
MARKS = {True: ("✓", GREEN), False: ("✗", ORANGE), None: ("–", GREY)}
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
    marked: bool  # whether a small edit here makes the answer pass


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
    lines: tuple[int, ...] = ()  # up to three, at each of which a small edit makes the answer pass
    listing: tuple[SourceLine, ...] = ()  # those lines, among their neighbours
    blamed: tuple[str, ...] = ()  # other exercises, whose wrong answers this one calls
    exception: str = ""  # the class of the exception that the answer raised, if that is its fault
    lesson: str = ""  # where to read up; "" for a pass and for a slip of Python
    section: str = ""
    link: str = ""  # to that section, from the folder of exercises
    jointly: bool = False  # whether it takes an edit at every one of `lines`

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
    def headline(self) -> str:
        if not self.attempted:
            return tr("{exercise}: not attempted", exercise=self.exercise)
        if self.passed and [part.name for part in self.parts] == [ONLY_ANSWERED]:
            return tr("{exercise}: answered, marked after hand-in", exercise=self.exercise)
        if self.passed:
            return tr("{exercise}: passed", exercise=self.exercise)
        return tr(
            "{exercise}: not right yet ({score:.0%} of the points)",
            exercise=self.exercise,
            score=self.score,
        )

    @property
    def message(self) -> str:
        """The whole verdict, as plain text."""
        words = {passed: translated(word) for passed, word in _WORDS.items()}
        width = max(map(columns, words.values()))
        padded = {passed: word + " " * (width - columns(word)) for passed, word in words.items()}
        parts = [f"  {padded[part.passed]} {translated(part.name)}" for part in self._listed()]
        said = self.headline, self.evidence, *self.hints
        lines = *said, self.marked_source, self._pointer(), *parts, *self.notes
        return "\n".join(filter(None, lines))

    def _pointer(self) -> str:
        if self.section:
            return tr('See lesson {lesson}, "{section}".', lesson=self.lesson, section=self.section)
        return tr("See lesson {lesson}.", lesson=self.lesson) if self.lesson else ""

    def _invitation(self) -> str:
        if self.jointly:
            return tr("The marked lines are alike. It passes with a small change to each of them.")
        if sum(line.marked for line in self.listing) > 1:
            return tr("A small change to any one of the marked lines makes it pass.")
        return tr("A small change to the marked line makes it pass.")

    def _excerpts(self) -> Iterator[tuple[str, list[tuple[str, bool]]]]:
        """For each function, a title and its numbered lines, each with whether it is marked."""
        for (_, function), group in groupby(self.listing, lambda line: line[:2]):
            lines = list(group)
            texts = textwrap.dedent("\n".join(line.text for line in lines)).split("\n")
            rows = [
                (f"  {'>' if line.marked else ' '}{line.number:4}  {text}".rstrip(), line.marked)
                for line, text in zip(lines, texts, strict=True)
            ]
            yield (
                tr("In `{function}`:", function=function)
                if function
                else tr("Outside the functions:"),
                rows,
            )

    @property
    def marked_source(self) -> str:
        """The listing as plain text, or "" if no line was found."""
        lines = [self._invitation()] if self.listing else []
        for title, rows in self._excerpts():
            lines += [title, *(text for text, _ in rows)]
        return "\n".join(lines)

    def _marked_html(self) -> Iterator[str]:
        if self.listing:
            yield _prose(self._invitation())
        for title, rows in self._excerpts():
            yield _prose(title) + "".join(
                _code(text, f"background:{ORANGE}38;font-weight:bold" if marked else "opacity:.7")
                for text, marked in rows
            )

    def _listed(self) -> tuple[Part, ...]:
        return self.parts if self.attempted and len(self.parts) > 1 else ()

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        is_judged = self.attempted and [part.name for part in self.parts] != [ONLY_ANSWERED]
        mark, color = MARKS[self.passed if is_judged else None]
        rows = [f'<b><span style="color:{color}">{mark}</span> {html.escape(self.headline)}</b>']
        rows += map(_paragraph, filter(None, (self.evidence, *self.hints)))
        rows += self._marked_html()
        pointer = html.escape(self._pointer())
        style = "color:var(--jp-content-link-color,#1976d2)"
        link = f'<a href="{html.escape(self.link)}" style="{style}">{pointer}</a>'
        rows.append(link if self.link else pointer)
        if self.figure:
            bundle: Any = self.figure()._repr_mimebundle_()
            rows.append(bundle["text/html"])
        rows.append(" ".join(map(_chip, self._listed())))
        rows += (f"<i>{_prose(note)}</i>" for note in self.notes)
        body = "".join(f'<div style="margin:.4em 0">{row}</div>' for row in rows if row)
        # The classes stop MathJax from reading a learner's dollar signs as formulas.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width:58em;padding:.2em .9em;'
            f'border-left:4px solid {color};background:{color}14;line-height:1.45">{body}</div>'
        )


_WORDS = {True: later("passed"), False: later("FAILED"), None: later("not tried")}


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _code(line: str, style: str = "") -> str:
    font = "font-family:var(--jp-code-font-family,monospace);white-space:pre-wrap"
    return f'<div style="overflow-wrap:anywhere;{font};{style}">{html.escape(line)}</div>'


def _paragraph(text: str) -> str:
    """Indented lines are code or values, and keep their layout."""
    return "".join(
        _code(line) if line.startswith(" ") else f"<div>{_prose(line)}</div>"
        for line in text.splitlines()
    )


def _chip(part: Part) -> str:
    mark, color = MARKS[part.passed]
    return (
        '<span style="display:inline-block;margin-right:1.2em">'
        f'<b style="color:{color}">{mark}</b> {html.escape(translated(part.name))}</span>'
    )


class CheckFailed(AssertionError):
    """What `check` raises, so that a notebook stops there and an autograder sees it."""

    def _render_traceback_(self) -> list[str]:
        """IPython prints this in place of a traceback. The verdict is already on show."""
        return str(self).splitlines()[:1]
