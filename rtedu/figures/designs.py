"""Diagrams of a program: its objects, and what refers to what."""

from matplotlib.patches import Circle, Rectangle

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    Sketch,
    diagram,
    panels,
    unit,
)

SHAPE, MATERIAL, RECORD = "#CFE6F5", "#FBE7BC", PALE


def _box(sketch: Sketch, center: complex, text: str, color: str, size: complex = 2 + 0.7j) -> None:
    corner = center - size / 2
    outline = Rectangle((corner.real, corner.imag), size.real, size.imag, fc=color, ec=GREY)
    sketch.axes.add_patch(outline)
    sketch.text(center, text)


def two_names() -> Picture:
    """What `b = a` does in Python, and in C++."""
    titles = tr("Python: two names for one object"), tr("C++: a copy")
    figure, python, cpp = panels(-2.9 - 1.1j, 2.9 + 1.7j, *titles)
    _box(python, -0.6j, "Vec(1, 0, 0)", RECORD, 2.3 + 0.7j)
    for name, x in ("a", -1.4), ("b = a", 1.4):
        python.text(x + 1.25j, name)
        python.arrow(x + 0.95j, x / 4 - 0.22j, BLUE)
        cpp.text(x + 0.1j, name)
        _box(cpp, x - 0.6j, "Vec{1, 0, 0}", RECORD, 2.3 + 0.7j)
    return diagram(
        figure, tr("In Python two names point at one box. In C++ each name is its own box.")
    )


def hit_and_shape() -> Picture:
    """A ray, the record of its hit, and the chain from there to the material."""
    figure, sketch = panels(-0.2 - 1.75j, 11.2 + 2.1j)
    center, position = 2.9 - 0.4j, 2.9 - 0.4j + 1.2 * unit(125)
    sketch.ball(center, 1.2, SHAPE)
    sketch.arrow(0.1 + 0.3j, position, ORANGE)
    sketch.text(0.9 + 0.05j, tr("ray"))
    sketch.arrow(position, position + unit(125), GREEN)
    sketch.text(position + 1.25 * unit(125), tr("normal"), GREEN)
    sketch.dot(position)
    sketch.line(position, 5 + 1.3j, linestyle=":")
    _box(sketch, 6.7 + 1.3j, "Hit\nt, position, normal", RECORD, 3.4 + 1.1j)
    _box(sketch, 6.1 - 0.9j, "Sphere\ncenter, radius", SHAPE, 2.2 + 1.1j)
    _box(sketch, 10 - 0.9j, "Mirror\ncolor", MATERIAL, 2 + 1.1j)
    sketch.line(center + 1.2 * unit(-20), 5 - 0.9j, linestyle=":")
    sketch.arrow(6.1 + 0.75j, 6.1 - 0.35j, BLUE)
    sketch.text(6.3 + 0.2j, ".shape", BLUE, "left")
    sketch.arrow(7.2 - 0.9j, 9 - 0.9j, BLUE)
    sketch.text(8.1 - 0.6j, ".material", BLUE)
    return diagram(figure, tr("A hit points to its sphere, and the sphere points to its material"))


def number_or_class() -> Picture:
    """The same table of code, cut into functions and cut into classes."""
    titles = tr("A number: a function for each column"), tr("A class for each row")
    figure, numbers, classes = panels(-1.9 - 3.7j, 5.3 + 0.6j, *titles)
    added = 2  # the row of the new material
    for sketch in numbers, classes:
        for column, job in enumerate((tr("scatter"), tr("emit"), tr("save"))):
            sketch.text(0.85 + 1.7 * column + 0.2j, job)
        for row, name in enumerate((tr("matte"), tr("mirror"), tr("glass"))):
            sketch.text(-0.2 - (0.8 + 1.1 * row) * 1j, name, RED if row == added else INK, "right")
    for place in range(3):
        _box(numbers, 0.85 + 1.7 * place - 1.9j, "", SHAPE, 1.45 + 3.2j)
        _box(classes, 2.55 - (0.8 + 1.1 * place) * 1j, "", MATERIAL, 4.9 + 0.9j)
    for sketch in numbers, classes:
        for column in range(3):
            for row, text in enumerate((tr("code"), tr("code"), tr("new"))):
                cell = 0.85 + 1.7 * column - (0.8 + 1.1 * row) * 1j
                sketch.text(cell, text, RED if row == added else INK)
    alt = tr(
        "A table of materials and jobs. Adding glass changes three functions, or adds one class."
    )
    return diagram(figure, alt)


def groups_in_groups() -> Picture:
    """A flat flake, the reach of its groups, and two rays."""
    figure, sketch = panels(-4.2 - 2.1j, 4.6 + 2.6j, width=7)

    def flake(center: complex, radius: float, heading: float, levels: int) -> None:
        sketch.ball(center, radius, MATERIAL)
        if levels > 1:
            reach = Circle((center.real, center.imag), 2 * radius, fill=False, ec=BLUE, ls="--")
            sketch.axes.add_patch(reach)
        for turn in (heading - 80, heading, heading + 80) if levels else ():
            flake(center + 4 / 3 * radius * unit(turn), radius / 3, turn, levels - 1)

    flake(0, 1, 90, 3)
    sketch.arrow(-4.1 + 0.3j, -1.3 + 2.5j, GREEN)
    sketch.text(-3.3 + 2.1j, tr("one test,\nand done"), GREEN)
    sketch.arrow(4.4 - 0.3j, 1.66 + 0.12j, RED)
    sketch.text(3.4 + 0.55j, tr("opens only the\ngroups in its way"), RED)
    sketch.text(2.2 - 1.1j, tr("a group's reach"), BLUE, "left")
    return diagram(figure, tr("Dashed circles enclose a branching ball and each of its branches"))
