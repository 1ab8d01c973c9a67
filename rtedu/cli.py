"""The `rtedu` command, put together from its parts."""

from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand

from rtedu import __version__
from rtedu.classroom.command_line import exporting, learning, rendering, teaching
from rtedu.engine.language import tr

app = typer.Typer(
    help=tr("A course in ray tracing, in JupyterLab."),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's panels show Python's types, and cut Japanese off
)
for part in learning, rendering, teaching:
    app.add_typer(part.app)
app.add_typer(exporting.app, name="export")
app.add_typer(teaching.courses, name="course")


class _Command(TyperCommand):
    """Its help names each argument without its type in Python."""

    def get_params(self, context: Any) -> list[Any]:
        for param in (params := super().get_params(context)):
            if isinstance(param, TyperArgument):
                vars(param)["display_type_rich"] = lambda ctx: None
        return params


for group in filter(None, (each.typer_instance for each in app.registered_groups)):
    for command in group.registered_commands:
        command.cls = _Command
        # An automatic summary would cut off text that has no spaces to break at.
        command.short_help = (command.help or "").partition("\n")[0]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"rtedu {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help=tr("Show the version."))
    ] = False,
) -> None:
    """The options that come before a command."""
