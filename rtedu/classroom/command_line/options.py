"""The options that several commands share, and how all of them report bad input."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from rtedu.engine.language import tr, using_language

CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help=tr("A course's folder. Default: the one you are in, or ours."),
    ),
]
LanguageOption = Annotated[
    str | None,
    typer.Option(
        "--language",
        metavar="CODE",
        help=tr("As in ja. Default: RTEDU_LANGUAGE, or that of the workspace or course, or en."),
    ),
]
Solutions = Annotated[bool, typer.Option("--solutions", help=tr("Add the solutions."))]
Timeout = Annotated[
    float,
    typer.Option(
        metavar="SECONDS",
        help=tr("Seconds of processor time for a statement, or a step of a check."),
    ),
]
Memory = Annotated[int, typer.Option(metavar="MB", min=500, help=tr("Megabytes for one notebook."))]
Seed = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=2**63 - 1, help=tr("Repeat an earlier run."))
]
Extras = Annotated[
    list[Path] | None,
    typer.Option("--exercises", metavar="FILE", help=tr("A Python file that registers exercises.")),
]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report bad input in one line, with no traceback."""
    try:
        yield
    except (ValueError, OSError) as error:
        typer.echo(f"rtedu: {error}", err=True)
        raise typer.Exit(1) from None


def asked_language(name: str | None) -> AbstractContextManager[object]:
    """What --language says, if it is given, goes before RTEDU_LANGUAGE."""
    return using_language(name) if name else nullcontext()
