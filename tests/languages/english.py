"""Find the English sentences in what a Japanese reader is shown."""

import re

from rtedu.engine.pieces import CODE, MATHS

_WORDS = re.compile(r"(?<![\w.=/-])[A-Za-z][a-z']*(?: [a-z][a-z']*){2,}(?![\w(=])")
_TERM = re.compile(r"（[^（）]*）|『[^『』]*』")  # the English at a term's first use, or a book
# A line to paste, or what Python itself says.
_PYTHONS = r"from [\w.]+ import|\w+Error: .*|(?:float )?division by zero"

# For a kernel: `lettering` collects all that its figures say.
WATCH_FIGURES = """
import matplotlib.text as _text
lettering, _draw = set(), _text.Text.draw
_text.Text.draw = lambda self, renderer: (lettering.add(self.get_text()), _draw(self, renderer))[1]
"""


def sentences(text, code=""):
    """Runs of three words or more. Lines of `code`, which a verdict may quote, do not count."""
    for line in sorted({line.strip() for line in code.splitlines()}, key=len, reverse=True):
        text = text.replace(line, "…") if len(line) > 8 else text
    return _WORDS.findall(_TERM.sub("…", re.sub(rf"{CODE}|{MATHS}|{_PYTHONS}", "…", text)))
