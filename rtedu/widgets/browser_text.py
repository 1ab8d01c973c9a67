"""Every word that the widgets' JavaScript shows. It has none of its own."""


def canvas_text() -> dict[str, str]:
    return {
        "starting": "Starting…",
        "pause": "Pause",
        "resume": "Resume",
        "reset": "Reset",
        "save": "Save PNG",
        "drag": "Drag, or use the arrow keys, to turn the view.",
        "zoom": "Click, then scroll or press + and −, to zoom.",
    }


def inspector_text() -> dict[str, str]:
    return {
        "choose": "Click a pixel, or use the arrow keys",
        "render": "The render. Arrow keys choose a pixel, and Shift moves by ten.",
        "view": "The table lists the same rays.",
        "eye": "eye",
        "another": "Another sample",
        "previous": "Previous ray",
        "next": "Next ray",
        "all": "All rays",
        "close": "Close up",
        "tree": "The rays. Up and Down step through them.",
        "follow": "Press Next ray, or click a row, to follow one ray at a time.",
    }
