"""What a translation must keep: its fields, maths, code, links and markup."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from rtedu.engine.pieces import CODE, FIELD, MATHS, Piece


def _maths(text: str) -> list[str]:
    """The words in a formula may be translated."""
    formulas = re.findall(MATHS, re.sub(CODE, "", text), re.S)
    return [re.sub(r"\\text\{[^{}]*\}|\s|[.,](?=\s*\$\$)", "", each) for each in formulas]


def _finder(pattern: str) -> Callable[[str], list[str]]:
    return re.compile(pattern).findall


_KEPT = {
    "maths": _maths,
    "code": _finder(CODE),
    "link": _finder(r"\]\(([^()]*)\)|(?:href|src)=\"([^\"]*)\""),
    "tag": _finder(r"</?(?:a|b|i|p|br|code|details|div|img|kbd|small|span|su[bp]|summary)\b"),
}


def faults(piece: Piece, translation: str) -> Iterator[str]:
    english = piece.plural or piece.text
    kept = _KEPT | ({"field": _finder(FIELD)} if piece.kind in ("template", "f-string") else {})
    for name, find in kept.items():
        before, after = set(find(english)), set(find(translation))
        optional = {"{count}", "{count:,}"} if piece.plural else set()
        yield from (f"the {name} {each} is lost" for each in before - after - optional)
        if name not in ("maths", "code"):  # a translation may name a symbol once more
            yield from (f"the {name} {each} is new" for each in after - before)
    if "field" in kept and re.search("[{}]", re.sub(rf"{FIELD}|\{{\{{|\}}\}}", "", translation)):
        yield "a brace stands alone"
    if piece.kind == "prose":
        yield from _markdown_faults(english, translation)
    if piece.kind == "docstring" and ('"""' in translation or translation.endswith('"')):
        yield "a quotation mark would end the docstring"
    if piece.kind.endswith("string") and translation.endswith("\\"):
        yield "a backslash would swallow the closing quote"


def _markdown_faults(english: str, translation: str) -> Iterator[str]:
    if english.startswith("|") and english.count("|") != translation.count("|"):
        yield "the row has another number of cells"
    items = _finder(r"(?m)^ *(?:[-*]|\d+\.) ")
    if "\n" in english and len(items(english)) != len(items(translation)):
        yield "the list has another number of items"
    plain = re.sub(rf"{CODE}|{MATHS}", "`x`", translation, flags=re.S)
    for bold in re.finditer(r"(\*\*?)(?=[^\s*])(.+?)\1", plain):
        before, after = plain[: bold.start()][-1:], plain[bold.end() :][:1]
        edges = (bold[2][0], before), (bold[2][-1], after)
        if any(unicodedata.category(inner)[0] in "PS" and out.isalnum() for inner, out in edges):
            yield f"Markdown will not see {bold[0]}: move the punctuation out, or add a space"
