"""What a course's notebooks point to, and what becomes of pointers to a lesson that was cut."""

import fnmatch
import html
import posixpath
import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import quote, unquote

MAP = "course_map"

_TARGET = r"""(?P<target>(?:[^():#<>"'\n]|\([^():#<>\n]*\))+?\.ipynb)(?:#[^\s<>"')]*)?"""
_INLINE = re.compile(rf"""\[(?P<text>[^\[\]]*)\]\(\s*<?{_TARGET}>?(?:\s+["'(].*?["')])?\s*\)""")
_HTML = re.compile(rf"""(?is)<a\b[^<>]*?\bhref\s*=\s*["']?{_TARGET}[^<>]*>(?P<text>.*?)</a>""")
_DEFINITION = re.compile(rf"(?m)^ {{0,3}}\[(?P<text>[^\]]+)\]:[ \t]*<?{_TARGET}.*")


def _place(link: re.Match[str], holder: str) -> str:
    return posixpath.normpath(f"{holder}/../{unquote(html.unescape(link['target']))}")


def targets(text: str, holder: str) -> set[str]:
    """The places of the notebooks that `text` links to, from the notebook at the place `holder`."""
    kinds = _INLINE, _HTML, _DEFINITION
    return {_place(link, holder) for kind in kinds for link in kind.finditer(text)}


def is_named(parts: Sequence[str], text: str) -> bool:
    """Whether `text` names a file: as it is, as a module, by a pattern, or by its folder."""
    text, (*folders, file) = (
        unicodedata.normalize("NFC", unquote(text)),
        [unicodedata.normalize("NFC", part) for part in parts],
    )
    if re.search(rf"(?<![\w-]){re.escape(file)}(?!\w)", text, re.ASCII):
        return True
    module = re.escape([*folders, file.removesuffix(".py")][0])
    if file.endswith(".py") and re.search(rf"""(?m)^\s*(from|import|%run) .*\b{module}\b""", text):
        return True
    path = "/".join([*folders, file])
    for quoted in re.findall(r"""["'](?:\./|\.\./lessons/)?([^"'\s]+)(?=["'])""", text):
        pattern = re.sub(r"\{[^{}]*\}|%\d*[ds]", "*", quoted)
        if pattern.rstrip("/") == "/".join(folders) != "":
            return True
        if (
            "*" in pattern
            and re.search(r"\w/|\.[A-Za-z]", pattern)
            and fnmatch.fnmatch(path, pattern)
        ):
            return True
    return False


def mended(
    cells: list[dict[str, Any]],
    holder: str,
    alive: Collection[str],
    listed: Sequence[str],
    unlisted: Collection[str],
) -> list[dict[str, Any]]:
    """A link to a notebook that is not `alive` becomes text, and a table's row for one goes."""
    kept = []
    for cell in cells:
        text = cell["source"]
        if cell["cell_type"] == "markdown" and holder == f"lessons/{MAP}.ipynb":
            sections = re.split(r"(?m)^(?=#+ )", text)
            text = "".join(_of_map(each, holder, alive, listed, unlisted) for each in sections)
        if cell["cell_type"] == "markdown":
            text = _without_dead_links(text, holder, alive)
        if text.strip() or text == cell["source"]:
            kept.append(cell | {"source": text})
    return kept


def _without_dead_links(text: str, holder: str, alive: Collection[str]) -> str:
    def is_dead(link: re.Match[str] | None) -> bool:
        return link is not None and _place(link, holder) not in alive

    lines = text.splitlines(keepends=True)
    text = "".join(s for s in lines if not (s.startswith("| [") and is_dead(_INLINE.match(s, 2))))
    for kind in _INLINE, _HTML:
        text = kind.sub(lambda link: link["text"] if is_dead(link) else link[0], text)
    for link in filter(is_dead, list(_DEFINITION.finditer(text))):
        label = re.escape(link["text"])
        text = re.sub(rf"(?i)\[([^\]]*)\]\[{label}\]", r"\1", text.replace(link[0], ""))
    # A table that has lost every row goes too.
    return re.sub(r"(?m)^\|.*\n\|[-:| ]+$\n?(?!\n?\|)", "", text)


def _of_map(
    section: str,
    holder: str,
    alive: Collection[str],
    listed: Sequence[str],
    unlisted: Collection[str],
) -> str:
    """One heading of the course map with its text, for the lessons that the course has."""
    heading, newline, rest = section.partition("\n")
    start = _INLINE.search(heading)
    # A heading that links to lesson 00 says where to begin.
    if start and listed and start["target"].startswith("00_") and "00" in start["text"]:
        text = start["text"].replace("00", listed[0].partition("_")[0])
        heading = heading.replace(start[0], f"[{text}]({quote(listed[0])}.ipynb)")
    if "\n|" not in section:
        return heading + newline + rest
    if "\n|" not in _without_dead_links(section, holder, alive) and not heading.startswith("# "):
        return ""
    # Its advice on the order of lessons loses the sentences about those that are cut.
    numbers = [name.partition("_")[0] for name in unlisted if name[0].isdigit()]
    cut = re.compile(rf"(?<![\d.])({'|'.join(map(re.escape, numbers)) or '(?!)'})(?!\d)")
    lines = [
        line
        if line.startswith("|") or not re.search(r"(?i)(lessons?|レッスン) \d", line)
        else "".join(s for s in re.split(r"(?<=\. )|(?<=。)", line) if not cut.search(s))
        for line in rest.split("\n")
    ]
    return heading + newline + "\n".join(lines)
