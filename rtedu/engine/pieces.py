"""The pieces of text in a notebook's cells. Each is translated apart, and all else is kept."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple


class Piece(NamedTuple):
    text: str
    kind: Literal["prose", "comment", "docstring", "string", "f-string", "message", "template"]
    line: str = ""  # of code, in which it stands
    plural: str = ""


Translate = Callable[[Piece], str]

MATHS, CODE = r"\$\$.+?\$\$|(?<!\\)\$[^$\n]+\$", r"`[^`\n]+`"
FIELD = r"(?<!\{)\{(?!\{)(?:[^{}]|\{[^{}]*\})+\}"
_ALONE = r"(?:\#+[ ]|\||</?details|```)"  # what starts a line that is not part of a paragraph
_MARKDOWN = re.compile(
    rf"""(?P<fence>^```(?P<language>\w*)\n)(?P<code>(?s:.*?))(?=^```)```
    | ^(?P<level>\#+[ ]+)?(?P<text>(?(level).+|(?:(?={_ALONE}).+|.*\S.*(?:\n(?!{_ALONE}).*\S.*)*)))
    """,
    re.M | re.X,
)
_LITERAL = r"""(?<!\w)([rRbBfF]{0,2})(?:(\"{3}|'{3})((?s:\\.|.)*?)\2|(["'])((?:\\.|[^\\\n])*?)\4)"""
_TOKEN = re.compile(
    r"(?P<starter>(?:^[ \t]*\# >.*\n?)+)"
    r"|^(?P<margin>[ \t]*)\# (?P<block>.*(?:\n(?P=margin)\# (?!>).*)*)"
    r"|\#(?P<remark>.*)"
    r"""|(?P<string>(?<!\w)[rRbBfF]{0,2}(?:\"{3}(?s:\\.|.)*?\"{3}|'{3}(?s:\\.|.)*?'{3})"""
    r"""|(?:(?:(?<=["'])\s+)?(?<!\w)[rRbBfF]{0,2}(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))+)""",
    re.M,
)
# A string that follows one of these, or that is one of those, is for the program to read.
_BEFORE_DATA = re.compile(
    r"(?:\b(?:check|evaluate|load_scene|einsum|open|Path|save|[gs]etattr|hasattr)\(\s*"
    r"|\b(?:sampler|material|[xy]scale|color|marker|linestyle|ls|loc|layout|cmap|[hv]a|aspect)=)\Z"
)
_DATA = re.compile(r"[\w./-]+\.[a-z]{2,5}|[a-z0-9]*(?:_[a-z0-9]+)+|[xy](?:label|scale|ticks|lim)")
_DIRECTIVE = re.compile(r"#|\s*(?:noqa|fmt:|type:|(?:BEGIN|END) (?:SOLUTION|HIDDEN))")


def translate_cell(cell: dict[str, Any], translate: Translate) -> str:
    """A cell's source, with each piece replaced by what `translate` gives for it."""
    how = {"markdown": translate_markdown, "code": translate_code}.get(cell["cell_type"])
    return how(cell["source"], translate) if how else cell["source"]


def translate_markdown(source: str, translate: Translate) -> str:
    """A piece is a heading, a paragraph, a list, or a row of a table."""

    def block(found: re.Match[str]) -> str:
        if found["fence"]:
            code = found["code"]
            code = translate_code(code, translate) if found["language"] == "python" else code
            return f"{found['fence']}{code}```"
        text = found["text"]
        plain = re.sub(rf"{MATHS}|{CODE}|<[^<>]*>|\]\([^()]*\)", "", text, flags=re.S)
        within = " ".join(re.findall(r'(?:\\text\{|alt=")([^"}]*)', text))
        # In prose one letter is a word, as in "a `Vector`". In a formula it is a symbol.
        if not any(map(str.isalpha, plain)) and not _has_words(within):
            return found[0]
        return (found["level"] or "") + _within(text, Piece(text, "prose"), translate)

    return _MARKDOWN.sub(block, source)


def translate_code(source: str, translate: Translate, strings: bool = True) -> str:
    """A piece is a comment, a docstring or a string. Starter code counts as code."""

    def token(found: re.Match[str]) -> str:
        if found["starter"]:
            margin = found[0][: found[0].index("#")]
            code = re.sub(r"(?m)^[ \t]*# > ?", "", found[0])
            new = translate_code(code, translate, strings)
            lines = (f"{margin}# > {line}" for line in new.splitlines(keepends=True))
            return found[0] if new == code else "".join(lines)
        if found["string"]:
            return _literal(found, translate, strings)
        said = found["remark"] if found["block"] is None else found["block"]
        if _DIRECTIVE.match(said) or not _has_words(said):
            return found[0]
        if found["block"] is None:
            return "#" + _within(said, Piece(said, "comment"), translate).replace("\n", " ")
        start = f"\n{found['margin']}# "
        text = said.replace(start, "\n")
        return start[1:] + _within(text, Piece(text, "comment"), translate).replace("\n", start)

    return _TOKEN.sub(token, source)


def _literal(found: re.Match[str], translate: Translate, strings: bool) -> str:
    """Strings that stand side by side are one piece, and come back as one string."""
    parts = [(p.lower(), long or short, a or b) for p, long, a, short, b in _literals(found[0])]
    prefix = max((part[0] for part in parts), key=len)
    quote, text = parts[0][1], "".join(part[2] for part in parts)
    before, after = found.string[: found.start()], found.string[found.end() :]
    line = before.rpartition("\n")[2] + "…" + after.partition("\n")[0]
    is_doc = len(quote) == 3 and line.strip() == "…"
    words = re.sub(rf"\\.|{MATHS}" + (f"|{FIELD}" if "f" in prefix else ""), " ", text)
    is_data = "b" in prefix or _BEFORE_DATA.search(before[-40:]) or _DATA.fullmatch(text)
    if is_data or not (strings or is_doc) or not _has_words(words):
        return found[0]
    kind: Any = "docstring" if is_doc else "f-string" if "f" in prefix else "string"
    new = _within(text, Piece(text, kind, line.strip()), translate)
    if new == text:
        return found[0]
    if len(quote) == 1:
        new = re.sub(rf"(\\.)|{quote}", lambda m: m[1] or f"\\{quote}", new).replace("\n", r"\n")
    return f"{prefix}{quote}{new}{quote}"


_literals = re.compile(_LITERAL).findall


def _within(text: str, piece: Piece, translate: Translate) -> str:
    """The space at either end is no part of a piece."""
    return text.replace(text.strip(), translate(piece._replace(text=text.strip())), 1)


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", text))
