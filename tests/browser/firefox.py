"""Drive the system's own Firefox through Marionette. Playwright needs a build of its own."""

import os
import subprocess
import time
from contextlib import contextmanager

from marionette_driver import By
from marionette_driver.marionette import Marionette

from browser.lab import PATIENCE


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def evaluate(self, expression):
        """In the page's own world, with a promise awaited."""
        return self.driver.execute_script(f"return ({expression})", sandbox=None)

    def until(self, expression):
        deadline = time.monotonic() + PATIENCE / 2
        while not (result := self.evaluate(expression)):
            assert time.monotonic() < deadline, f"gave up waiting for {expression}"
            time.sleep(0.05)
        return result

    def find(self, selector):
        self.until(f"!!document.querySelector({selector!r})")
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def press(self, key):
        self.driver.actions.sequence("key", "keys").key_down(key).key_up(key).perform()

    def drag(self, selector, dx):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=self.find(selector)).pointer_down()
        mouse.pointer_move(dx, 0, duration=100, origin="pointer").pointer_up().perform()

    def resize(self, width, height):
        """Give the page, and not the window, this size."""
        across, down = self.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_rect(width=width + across, height=height + down)


@contextmanager
def start_firefox(program, profile):
    """Asked for port 0, Firefox picks a free one on loopback and writes it into the profile."""
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with (profile / "log").open("w") as log:
        process = subprocess.Popen(
            command, stdout=log, stderr=log, env=os.environ | {"HOME": str(profile)}
        )
    try:
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
        while not (port.exists() and port.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        driver = Marionette("127.0.0.1", int(port.read_text()))
        driver.start_session()
        driver.timeout.script = PATIENCE
        yield Firefox(driver)
        driver.delete_session()
    finally:
        process.terminate()
        process.wait(PATIENCE)
