"""A source beside its catalogue: what is translated, what is missing and what is stale."""

import difflib
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from babel.messages import pofile
from babel.messages.catalog import Catalog, Message

from rtedu.classroom.translating.faults import faults
from rtedu.classroom.translating.sources import Source
from rtedu.engine.pieces import Piece
from rtedu.engine.writing import write_whole

Forms = tuple[str, ...]  # a translation, or one for each plural form


def messages_in(path: Path) -> dict[str, Message]:
    """Those that are translated, by their English. A catalogue that is not there has none."""
    if not path.exists():
        return {}
    with path.open(encoding="utf-8-sig") as file:
        found = (each for each in pofile.read_po(file) if each.id and not each.fuzzy)
        return {_forms(each.id)[0]: each for each in found if all(_forms(each.string))}


def read(path: Path) -> dict[str, Forms]:
    return {english: _forms(each.string) for english, each in messages_in(path).items()}


def _forms(text: str | tuple[str, ...] | list[str] | None) -> Forms:
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


class Catalogue:
    def __init__(self, source: Source, language: str) -> None:
        self.name, self.language, self.path = source.name, language, source.catalogue(language)
        self.pieces = {piece.text: piece for piece in source.pieces()}
        self.done = read(self.path)

    @property
    def missing(self) -> list[Piece]:
        return [piece for text, piece in self.pieces.items() if text not in self.done]

    @property
    def stale(self) -> list[str]:
        """The English that is translated here, but is no longer in the source."""
        return [text for text in self.done if text not in self.pieces]

    def earlier(self, piece: Piece) -> str | None:
        """The translation of what this piece seems to have said before."""
        close = difflib.get_close_matches(piece.text, self.stale, 1)
        return self.done[close[0]][-1] if close else None

    def problems(self) -> Iterator[str]:
        yield from (f"{self.name}: missing: {piece.text[:70]!r}" for piece in self.missing)
        yield from (f"{self.name}: stale: {text[:70]!r}" for text in self.stale)
        for text, piece in self.pieces.items():
            for form in self.done.get(text, ()):
                yield from (f"{self.name}: {text[:70]!r}: {each}" for each in faults(piece, form))

    def save(self) -> None:
        """What is stale stays, as a help to the translator, until nothing is missing."""
        catalog = Catalog(self.language, fuzzy=False)
        for text in [*self.pieces, *(self.stale if self.missing else ())]:
            if forms := self.done.get(text):
                plural = self.pieces[text].plural if text in self.pieces else ""
                message = catalog.add(*(((text, plural), forms) if plural else (text, forms[0])))
                message.flags.clear()  # Babel takes "50% of" for a format
        if not len(catalog):
            with suppress(FileNotFoundError):
                self.path.unlink()
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path, dumps(catalog))


def dumps(catalog: Catalog) -> bytes:
    """With no dates, so that a catalogue changes only when its text does."""
    pofile.write_po(body := io.BytesIO(), catalog, width=0, omit_header=True)
    header = (
        'msgid ""\nmsgstr ""\n'
        f'"Language: {catalog.locale_identifier}\\n"\n'
        f'"Plural-Forms: {catalog.plural_forms}\\n"\n'
        '"Content-Type: text/plain; charset=utf-8\\n"\n\n'
    )
    return header.encode() + body.getvalue().rstrip() + b"\n"
