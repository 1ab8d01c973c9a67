"""A verdict as text or HTML: the cause, the marked line, the picture, and the numbers last."""

import html
import re
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Any, TypeAlias

from rtedu.engine.console import columns
from rtedu.engine.language import later, tr, translated

# These are the classes of result.py, which imports this module to show them.
Result: TypeAlias = Any
Part: TypeAlias = Any

# Mid-tones, which read on a light page and on a dark one. The marks say the same without colour.
GREEN, ORANGE, GREY = "#1a9e74", "#d9661f", "#8a8a8a"
MARKS = {True: ("✓", GREEN), False: ("✗", ORANGE), None: ("–", GREY)}
WORDS = {True: later("passed"), False: later("FAILED"), None: later("not tried")}
# Slips that are read off the source. Their hints name their lines, and promise no pass.
READ = {
    "never-called", "result-dropped", "loop-runs-once", "never-runs", "always-the-same",
    "not-a-power", "sign-after-equals", "last-turn-only", "stray-comma", "misnamed", "no-self",
}  # fmt: skip


def words(evidence: str) -> str:
    """What comes before its numbers, as a sentence that can stand without them."""
    sentences, _, numbers = evidence.partition("\n\n")
    is_code = sentences.rpartition("\n")[2].startswith(" ")
    if numbers and sentences.endswith((":", "：")) and not is_code:
        return sentences[:-1] + ("." if sentences[-1] == ":" else "。")
    return sentences


def _seen(result: Result) -> tuple[str, str]:
    """The evidence that is not in the cause: what stays in view, and what is folded away."""
    if result.passed:
        return result.evidence.replace("\n\n", "\n"), ""
    numbers = result.evidence.partition("\n\n")[2].replace("\n\n", "\n")
    return words(result.evidence) if result.hints_first else "", numbers


def _pointer(result: Result) -> str:
    if result.section:
        section = re.sub(r"[$\\]", "", result.section.replace("\\pi", "π"))  # no TeX is drawn here
        return tr('See lesson {lesson}, "{section}".', lesson=result.lesson, section=section)
    return tr("See lesson {lesson}.", lesson=result.lesson) if result.lesson else ""


def _invitation(result: Result) -> str:
    if not result.listing or READ.intersection(result.diagnoses):
        return ""
    if result.jointly:
        return tr("The marked lines are alike. It passes with a small change to each of them.")
    if sum(line.marked for line in result.listing) > 1:
        return tr("A small change to any one of the marked lines makes it pass.")
    return tr("A small change to the marked line makes it pass.")


def _excerpts(result: Result) -> Iterator[tuple[str, list[tuple[str, bool]]]]:
    """For each function, a title and its numbered lines, each with whether it is marked."""
    for (_, function), group in groupby(result.listing, lambda line: line[:2]):
        lines = list(group)
        texts = textwrap.dedent("\n".join(line.text for line in lines)).split("\n")
        rows = [
            (f"  {'>' if line.marked else ' '}{line.number:4}  {text}".rstrip(), line.marked)
            for line, text in zip(lines, texts, strict=True)
        ]
        title = tr("In `{function}`:", function=function)
        yield title if function else tr("Outside the functions:"), rows


def _listed(result: Result) -> tuple[Part, ...]:
    return result.parts if result.attempted and len(result.parts) > 1 else ()


def marked_source(result: Result) -> str:
    lines = [_invitation(result)]
    for title, rows in _excerpts(result):
        lines += [title, *(text for text, _ in rows)]
    return "\n".join(filter(None, lines))


def text(result: Result) -> str:
    outcomes = {passed: translated(word) for passed, word in WORDS.items()}
    width = max(map(columns, outcomes.values()))
    padded = {passed: word + " " * (width - columns(word)) for passed, word in outcomes.items()}
    parts = [f"  {padded[part.passed]} {translated(part.name)}" for part in _listed(result)]
    seen, numbers = _seen(result)
    lines = [result.headline, result.cause, marked_source(result), seen, _pointer(result)]
    lines += [*parts, *result.notes, numbers and tr("The numbers"), numbers]
    return "\n".join(filter(None, lines))


def page(result: Result) -> str:
    mark, color = MARKS[result.passed if result.attempted and not result.only_answered else None]
    rows = [f'<b><span style="color:{color}">{mark}</span> {html.escape(result.headline)}</b>']
    rows += _paragraph(result.cause), _prose(_invitation(result))
    for title, lines in _excerpts(result):
        styles = {True: f"background:{ORANGE}38;font-weight:bold", False: "opacity:.7"}
        rows.append(_prose(title) + "".join(_code(line, styles[marked]) for line, marked in lines))
    bundle: Any = result.figure()._repr_mimebundle_() if result.figure else {"text/html": ""}
    seen, numbers = _seen(result)
    rows += bundle["text/html"], _paragraph(seen)
    pointer = html.escape(_pointer(result))
    style = "color:var(--jp-content-link-color,#1976d2)"
    link = f'<a href="{html.escape(result.link)}" style="{style}">{pointer}</a>'
    rows += link if result.link else pointer, " ".join(map(_chip, _listed(result)))
    rows += (f"<i>{_prose(note)}</i>" for note in result.notes)
    if numbers:
        title = html.escape(tr("The numbers"))
        summary = f'<summary style="cursor:pointer;display:list-item">{title}</summary>'
        rows.append(f"<details>{summary}{_paragraph(numbers)}</details>")
    body = "".join(f'<div style="margin:.4em 0">{row}</div>' for row in rows if row)
    # The classes stop MathJax from reading a learner's dollar signs as formulas.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:58em;padding:.2em .9em;'
        f'border-left:4px solid {color};background:{color}14;line-height:1.45">{body}</div>'
    )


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
