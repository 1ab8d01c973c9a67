"""Pictures that answer to sliders.

frame, canvas     one picture with its text, and the widget whose browser side asks for the next
panel, controls   a canvas beside ordinary ipywidgets controls
live_view         `live`, with exposure (a picture made in steps) and orbit (its camera)
scene_studio      `studio`, with picking (outlines, free spots), sphere_form and saver
plot              a matplotlib diagram on a canvas
"""

from rtedu.widgets.live_view import live
from rtedu.widgets.scene_studio import studio

__all__ = ["live", "studio"]
