"""Every word that the widgets' JavaScript shows. It has none of its own."""

from rtedu.engine.language import tr


def canvas_text() -> dict[str, str]:
    return {
        "starting": tr("Starting…"),
        "pause": tr("Pause"),
        "resume": tr("Resume"),
        "denoise": tr("Denoise"),
        "reset": tr("Reset"),
        "save": tr("Save PNG"),
        "drag": tr("Drag, or use the arrow keys, to turn the view."),
        "zoom": tr("Click, then scroll or press + and −, to zoom."),
    }


def inspector_text() -> dict[str, str]:
    return {
        "choose": tr("Click a pixel, or use the arrow keys"),
        "render": tr("The render. Arrow keys choose a pixel, and Shift moves by ten."),
        "view": tr("The table lists the same rays."),
        "eye": tr("eye"),
        "another": tr("Another sample"),
        "previous": tr("Previous ray"),
        "next": tr("Next ray"),
        "all": tr("All rays"),
        "close": tr("Close up"),
        "tree": tr("The rays. Up and Down step through them."),
        "follow": tr("Press Next ray, or click a row, to follow one ray at a time."),
    }
