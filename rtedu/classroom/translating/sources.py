"""What there is to translate, and which catalogue each piece belongs in."""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rtedu.courses import handouts
from rtedu.courses.course import Course
from rtedu.engine.language import ENGLISH, TRANSLATIONS
from rtedu.engine.pieces import Piece, Translate, translate_cell, translate_code

PACKAGE = TRANSLATIONS.parent
MARKERS = {"tr": 1, "later": 1, "tr_n": 2}  # with how many of their arguments are text


class Source(NamedTuple):
    """A folder of the package, or a file of a course. It has one catalogue for each language."""

    name: str
    translations: Path
    find: Callable[[], Iterator[Piece]]

    def catalogue(self, language: str) -> Path:
        return self.translations / language / f"{self.name}.po"

    def pieces(self) -> list[Piece]:
        """In order, and each once."""
        first: dict[str, Piece] = {}
        for piece in self.find():
            if piece.plural or piece.text not in first:
                first[piece.text] = piece
        return list(first.values())


def sources(course: Course, language: str) -> list[Source]:
    """Those of a course, less notebooks that are in `language`. Ours has the package's too."""
    areas: dict[str, list[Path]] = {}
    for path in handouts.files_in(PACKAGE) if course.is_built_in else ():
        first, *inner = path.relative_to(PACKAGE).parts
        if path.suffix in (".py", ".html") and first != "course":
            area = first if inner else "core"
            areas.setdefault(area, []).append(path)
    found = [Source(name, TRANSLATIONS, partial(_messages, areas[name])) for name in sorted(areas)]
    if course.is_built_in:
        found.append(Source("listings", TRANSLATIONS, partial(_listed, course)))
    notebooks = () if language == course.language else ("lessons/*.ipynb", "solutions/*.ipynb")
    for pattern in *notebooks, "solutions/checks/*.py":
        for path in sorted(course.root.glob(pattern)):
            name = path.relative_to(course.root).with_suffix("").as_posix()
            find = partial(_messages, [path]) if path.suffix == ".py" else partial(_text, path)
            found.append(Source(name, course.translations, find))
    return found


def named(everything: Sequence[Source], names: Sequence[str]) -> list[Source]:
    """By a name, a pattern or a path. A lesson's number means the lesson and its solutions."""
    chosen = []
    for name in names:
        bare = name.removesuffix(".ipynb").removesuffix(".py").strip("/")
        pattern = f"*s/{bare}_*" if bare.isdigit() else bare
        if not (found := [each for each in everything if fnmatchcase(each.name, pattern)]):
            raise ValueError(f"{name} is neither a folder of rtedu nor a file of the course")
        chosen += found
    return chosen if names else list(everything)


def collected(work: Callable[[Translate], Any]) -> list[Piece]:
    """The pieces that `work` asks to have translated."""
    pieces: list[Piece] = []

    def note(piece: Piece) -> str:
        pieces.append(piece)
        return piece.text

    work(note)
    return pieces


def _text(path: Path) -> Iterator[Piece]:
    for cell in handouts.read(path)["cells"]:
        yield from collected(partial(translate_cell, cell))


def _listed(course: Course) -> Iterator[Piece]:
    """The comments and docstrings of the library's code that the lessons show with `listing`."""
    for path in course.notebooks("lessons", ENGLISH):
        if "listing(" in (code := "\n".join(handouts.code_of(handouts.read(path)))):
            tree, names = ast.parse(code), dict[str, Any]()
            imports: Any = [n for n in tree.body if isinstance(n, ast.ImportFrom)]
            exec(compile(ast.Module(imports, []), path, "exec"), names)
            for node in ast.walk(tree):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == "listing":
                    for thing in (eval(ast.unparse(each), names) for each in node.args):
                        source = inspect.getsource(thing)
                        yield from collected(partial(translate_code, source, strings=False))


def _messages(paths: Sequence[Path]) -> Iterator[Piece]:
    for path in paths:
        text = path.read_text("utf-8")
        if path.name != "language.py" and any(f"{marker}(" in text for marker in MARKERS):
            calls = _python_calls(text) if path.suffix == ".py" else _template_calls(text)
            for line, name, texts, has_fields in sorted(calls, key=lambda call: call[0]):
                texts = texts[: MARKERS[name]]
                if not all(isinstance(each, str) and each for each in texts):
                    raise ValueError(f"{path}, line {line}: {name} takes text in plain quotes")
                kind: Any = "template" if has_fields or name == "tr_n" else "message"
                yield Piece(texts[0], kind, plural="".join(texts[1:]))


_Call = tuple[int, str, list[Any], bool]  # its line, its function, its constants, and any keywords


def _python_calls(text: str) -> Iterator[_Call]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in MARKERS:
            texts = [each.value if isinstance(each, ast.Constant) else None for each in node.args]
            yield node.lineno, name, texts, bool(node.keywords)


def _template_calls(text: str) -> Iterator[_Call]:
    from jinja2 import Environment, nodes

    for node in Environment().parse(text).find_all(nodes.Call):
        if (name := getattr(node.node, "name", "")) in MARKERS:
            texts = [each.value if isinstance(each, nodes.Const) else None for each in node.args]
            yield node.lineno, name, texts, bool(node.kwargs)
