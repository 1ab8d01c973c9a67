"""What stands for a widget where no kernel runs it: in a saved notebook, and on the site."""

import base64
import html
from typing import Any

import anywidget
import ipywidgets

from rtedu.engine.language import tr

WIDGET = "application/vnd.jupyter.widget-view+json"


def text_block(text: str, role: str) -> str:
    """Text under a still. The browser finds it by its role, to bring it up to date on saving."""
    return f'<div class="rtedu-{role}" style="white-space:pre-wrap">{html.escape(text)}</div>'


def bundle(
    widget: ipywidgets.Widget, drawn_by: anywidget.AnyWidget, markup: str, png: bytes, text: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A cell's output, from which each viewer takes the best form that it can show.

    `drawn_by` is the widget or a part of it. It knows what Colab needs to be told, and ipywidgets 7
    has no bundle of its own.
    """
    data, metadata = anywidget.AnyWidget._repr_mimebundle_(drawn_by) or ({}, {})
    advice = tr("This widget is not running. Run the cell again to use it.")
    return {
        WIDGET: data[WIDGET] | {"model_id": widget.model_id},
        "text/html": (
            f'<div class="rtedu-still">{markup}<p class="rtedu-rerun"><em>{advice}</em></p></div>'
        ),
        "image/png": base64.b64encode(png).decode(),
        "text/plain": text,
    }, metadata
