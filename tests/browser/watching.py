"""Read what a widget's canvas really shows in the browser."""

import base64
import io

import numpy as np
import PIL.Image

from browser.lab import until


def decode(url):
    data = base64.b64decode(url.partition(",")[2])
    return np.asarray(PIL.Image.open(io.BytesIO(data)).convert("RGB")).astype(int)


class Shown:
    """The widget inside the locator `area`, once it has drawn a frame."""

    def __init__(self, area):
        self.page = area.page
        self.panel = area.locator(".rtedu-panel")
        self.root = self.panel.locator(".rtedu-canvas")
        self.canvas = self.root.locator("canvas").first
        self.panel.scroll_into_view_if_needed()
        until(self.frames, self.page, "the first frame")

    def frames(self):
        return int(self.root.get_attribute("data-frames") or 0)

    def status(self):
        return self.root.locator(".rtedu-status").inner_text()

    def notice(self):
        return self.root.locator(".rtedu-notice").text_content()

    def pixels(self):
        return decode(self.canvas.evaluate("canvas => canvas.toDataURL()"))

    def press(self, name):
        self.panel.get_by_role("button", name=name, exact=True).click()

    def slider(self, name):
        return self.panel.get_by_role("slider", name=name, exact=True)

    def wait(self, condition, what):
        return until(condition, self.page, what)

    def at_rest(self):
        """The picture, once the canvas has nothing more to ask for."""
        # In one step, or a passing coarse frame could slip in and count as a change.
        read = "root => root.ariaBusy === 'false' && root.querySelector('canvas').toDataURL()"
        return decode(self.wait(lambda: self.root.evaluate(read), "the canvas to rest"))

    def after(self, action):
        """The picture at rest after `action`, which must change it."""
        before = self.at_rest()
        action()
        self.wait(lambda: not np.array_equal(self.at_rest(), before), "the picture to change")
        return self.pixels()

    def drag(self, dx, dy):
        self.canvas.hover()
        box = self.canvas.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=5)
        self.page.mouse.up()
