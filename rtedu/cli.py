"""The `rtedu` command, put together from its parts."""

import typer

from rtedu.classroom.command_line import exporting, learning, rendering, teaching
from rtedu.engine.language import ENGLISH, current_language, tr

app = typer.Typer(
    help=tr("A course in ray tracing, in JupyterLab."),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for part in learning, rendering, teaching:
    app.add_typer(part.app)
app.add_typer(exporting.app, name="export")
app.add_typer(teaching.courses, name="course")

if current_language() != ENGLISH:
    # Rich's panels and the automatic summaries both cut off text that has no spaces to break at.
    app.rich_markup_mode = None
    for group in filter(None, (each.typer_instance for each in app.registered_groups)):
        for command in group.registered_commands:
            command.short_help = (command.help or "").partition("\n")[0]
