"""Pictures that answer to sliders.

frame, canvas     one picture with its text, and the widget whose browser side asks for the next
panel, controls   a canvas beside ordinary ipywidgets controls
exposure, orbit   a picture that sharpens step by step, and a camera that the mouse moves
live_view         `live`
plot              a matplotlib diagram on a canvas
"""

from rtedu.widgets.live_view import live

__all__ = ["live"]
