"""Messages in the reader's language. The English is the source, and gettext finds the rest."""

import gettext
import io
import os
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from rtedu.engine.folders import DESCRIPTION, SETTINGS, notebook_in_use, upwards
from rtedu.engine.variables import using_variable

ENGLISH, VARIABLE = "en", "RTEDU_LANGUAGE"
TRANSLATIONS = Path(__file__).parents[1] / "translations"  # a folder for each language

_patterns = [(TRANSLATIONS, "*.po")]  # catalogues, within a language's folder. The last comes first
_deferred: dict[str, tuple[str, dict[str, Any]]] = {}  # what `later` gave, and from what


def tr(message: str, /, **values: Any) -> str:
    """`message` in the language in use, with `values` in its {fields} if there are any."""
    return _filled(messages(current_language()).gettext(message), message, values)


def tr_n(singular: str, plural: str, count: int, /, **values: Any) -> str:
    """The form of a message that suits `count`, which fills the field {count}."""
    found = messages(current_language()).ngettext(singular, plural, count)
    return _filled(found, singular if count == 1 else plural, {"count": count} | values)


def later(message: str, /, **values: Any) -> str:
    """The English, for a constant or a name that is also data. It is shown through `translated`."""
    text = message.format(**values) if values else message
    _deferred[text] = message, values
    return text


def deferred() -> list[str]:
    """All that `later` has given so far."""
    return list(_deferred)


def translated(text: str) -> str:
    """What `later` gave, or several such on lines of their own. Other text stays as it is."""
    if not text or current_language() == ENGLISH:
        return text
    if text not in _deferred and "\n" in text:
        return "\n".join(map(translated, text.split("\n")))
    message, values = _deferred.get(text, (text, {}))
    inner = {k: translated(v) for k, v in values.items() if isinstance(v, str) and v in _deferred}
    return tr(message, **values | inner)


def _filled(found: str, english: str, values: dict[str, Any]) -> str:
    with suppress(LookupError, ValueError, AttributeError):  # a slip in a translation
        return found.format(**values) if values else found
    return english.format(**values)


def current_language() -> str:
    """A code such as "ja": the one that was chosen, or else the one of the workspace."""
    return chosen_language() or _language_here()


def chosen_language() -> str:
    """The one that RTEDU_LANGUAGE names, or "" if it names none."""
    return _code(os.environ.get(VARIABLE, ""))


def languages_in(*folders: Path) -> list[str]:
    """English, and those that rtedu or one of these folders of translations has."""
    found = {path.name for folder in (TRANSLATIONS, *folders) for path in folder.glob("[!._]*/")}
    return [ENGLISH, *sorted(found - {ENGLISH})]


_our_languages = cache(languages_in)


def language_around(path: Path) -> str | None:
    """What the nearest workspace or course that holds `path` remembers."""
    for folder in upwards(path):
        for name in SETTINGS, DESCRIPTION:
            with suppress(OSError, ValueError, KeyError):  # whoever needs the file says more
                return _code(str(tomllib.loads((folder / name).read_text("utf-8-sig"))["language"]))
        if (folder / SETTINGS).is_file():
            break
    return None


@cache
def _language_here() -> str:
    with suppress(OSError):  # the folder may be gone
        places = filter(None, (Path.cwd(), notebook_in_use()))
        return next(filter(None, map(language_around, places)), ENGLISH)
    return ENGLISH


def _code(name: str) -> str:
    """As people write it: JA, ja-JP and ja_JP.UTF-8 all mean ja, and pt-br means pt_BR."""
    language, _, region = name.strip().partition(".")[0].replace("-", "_").partition("_")
    language, region = language.lower(), region.upper() if len(region) == 2 else region
    return closest(f"{language}_{region}", _our_languages()) if region else language


def closest(code: str, known: Collection[str]) -> str:
    """`code`, or its language without the region if only that is known."""
    language = code.partition("_")[0]
    return language if code not in known and language in known else code


@contextmanager
def using_language(name: str) -> Iterator[str]:
    """Use a language for a while, also in the kernels that are started meanwhile."""
    with using_variable(VARIABLE, name):
        yield current_language()


def add_catalogues(translations: Path, pattern: str) -> None:
    """Look also among these files, in the folder that `translations` has for each language."""
    if (translations, pattern) not in _patterns:
        _patterns.append((translations, pattern))
        messages.cache_clear()


@cache
def messages(language: str) -> gettext.NullTranslations:
    """All that rtedu and the loaded checks say, in one language."""
    first = gettext.NullTranslations()
    for folder, pattern in reversed(_patterns):
        for path in sorted((folder / language).glob(pattern)):
            first.add_fallback(read_catalogue(path))
    return first


def read_catalogue(path: Path) -> gettext.NullTranslations:
    """The translations in a .po file. One that is not there has none."""
    if not path.is_file():
        return gettext.NullTranslations()
    return gettext.GNUTranslations(io.BytesIO(_compiled(path, path.read_bytes())))


@cache
def _compiled(path: Path, contents: bytes) -> bytes:
    from babel.messages import mofile, pofile

    try:
        catalogue = pofile.read_po(io.StringIO(contents.decode("utf-8-sig")), abort_invalid=True)
    except (pofile.PoFileError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None
    mofile.write_mo(compiled := io.BytesIO(), catalogue)
    return compiled.getvalue()
