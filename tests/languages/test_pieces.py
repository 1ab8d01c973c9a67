"""Cutting a cell into pieces of text, and what a translation of one must keep."""

import pytest

from rtedu.classroom.translating.faults import faults
from rtedu.courses import handouts
from rtedu.courses.course import Course
from rtedu.engine.pieces import Piece, translate_cell, translate_code, translate_markdown


def bracket(piece):
    return f"〔{piece.text}〕"


def test_the_english_for_each_piece_gives_every_cell_back():
    for path in Course.built_in().root.glob("*s/*.ipynb"):
        for cell in handouts.read(path)["cells"]:
            assert translate_cell(cell, lambda piece: piece.text) == cell["source"]


@pytest.mark.parametrize(
    "marked",
    [
        "## 〔A heading〕\n〔Two lines\nof text.〕\n\n〔- one\n- two〕",
        "〔| Name | Use |〕\n|---|---|\n| `x` | 1 |\n〔| `y` | up |〕",
        "〔| `-a` | a `Vector` |〕\n| `a` | $x$ |",
        "〔<details><summary>Hint</summary>〕\n\n〔Look up.〕\n</details>",
        "$$\n\\cos\\theta\n$$\n\n〔$$\\text{result} = 1$$〕",
        "```python\nx = 1  # 〔a start〕\n\ny = 2\n```\n\n```\nno words of ours\n```",
    ],
)
def test_markdown(marked):
    assert translate_markdown(marked.replace("〔", "").replace("〕", ""), bracket) == marked


@pytest.mark.parametrize(
    "marked",
    [
        'show(image, "〔A ball, #1〕")  # 〔it\'s round〕',
        "    # 〔One sentence\n    # on two lines.〕\n    x = 1",
        'def f():\n    """〔Say why.\n\n    And how.〕\n    """',
        'print(f"〔mean {x:.2f}〕", f"{a} {b}", "  〔padded:〕  ")',
        'check("reflect", f); load_scene("box"); render(s, sampler="sobol").save("my.png")',
        '### BEGIN SOLUTION\n# > x = f("〔a title〕")  # 〔fix it〕\n# 〔So.〕\n### END SOLUTION',
    ],
)
def test_code(marked):
    assert translate_code(marked.replace("〔", "").replace("〕", ""), bracket) == marked


def test_strings_side_by_side_are_one_piece_and_a_translation_stays_text():
    hostile = 'a "quote"\n"+exit()+"'
    code = translate_code('x = ("one "\n     "sentence")', lambda _: hostile)
    exec(code, names := {})
    assert names["x"] == hostile


@pytest.mark.parametrize(
    "kind, english, translation, fault",
    [
        ("template", "{a} of {b:g}", "{b:g} のうち {a}", None),
        ("template", "{a} of {b:g}", "{b} のうち {a}", "the field {b:g} is lost"),
        ("f-string", "mean {x}", "平均 {x} {exit()}", "the field {exit()} is new"),
        ("f-string", "mean {x}", "平均 {x} }", "a brace stands alone"),
        ("prose", r"$\text{sky} + x$", r"$\text{空} + x$", None),
        ("prose", "So $x^2$.", "$x^3$ です。", "the maths $x^2$ is lost"),
        ("prose", "Call `dot`.", "dot を呼びます。", "the code `dot` is lost"),
        ("prose", "[next](03.ipynb)", "[次](04.ipynb)", "is lost"),
        ("prose", "**Why.** So.", "**解説。**つまり", "Markdown will not see"),
        ("prose", "| a | b |", "| あ |", "another number of cells"),
    ],
)
def test_what_a_translation_must_keep(kind, english, translation, fault):
    found = "; ".join(faults(Piece(english, kind), translation))
    assert fault in found if fault else not found
