"""What a canvas sends to the browser, and when. An event loop stands in for the kernel's."""

import asyncio
import threading

import ipywidgets
import numpy as np
import pytest

from rtedu import Knob, Scene, Vec3, live, load_scene, render
from rtedu.widgets import canvas, progressive

SMALL = {"width": 48, "height": 36}
LEVEL = Knob(0.0)


def grey(scene, ray, rng):
    return Vec3(1, 1, 1) * LEVEL.value / 255


class Page:
    """The browser's side of a live view."""

    def __init__(self, view):
        self.view, self.frames, self.loop = view, [], asyncio.new_event_loop()
        self.waits = []
        view.canvas.send = self.receive

    def receive(self, frame, files=()):
        (self.waits if "waiting" in frame else self.frames).append(frame | {"files": files})

    def pull(self, id, *events, view=0, urgent=False):
        pull = {"view": view, "id": id, "events": events, "urgent": urgent or bool(events)}
        self.loop.call_soon(self.view.canvas._handle_custom_msg, pull, [])
        return self.wait(0)

    def wait(self, seconds=0.05):
        """The frames that have come by then."""
        self.loop.run_until_complete(asyncio.sleep(seconds))
        frames, self.frames = self.frames, []
        return frames

    def next_frame(self):
        for _ in range(1000):
            if frames := self.wait():
                return frames[-1]
        raise AssertionError("no frame came")


@pytest.fixture
def open_page():
    pages = []
    yield lambda view: pages.append(Page(view)) or pages[-1]
    for page in pages:
        page.view.close()
        page.loop.close()


@pytest.fixture
def dimmer(open_page):
    """A slider, and a page at rest whose pull number 3 is waiting."""
    slider = ipywidgets.IntSlider(100, max=255)
    page = open_page(live(Scene(), grey, controls={LEVEL: slider}, samples=1, gamma=1, **SMALL))
    while page.view.canvas.advance().next_in is not None:
        pass
    assert page.pull(2, urgent=True)[0]["next_in"] is None
    assert page.pull(3) + page.wait() == []
    return slider, page


def test_moves_get_one_frame_with_no_further_pull_and_then_a_lossless_one(dimmer):
    slider, page = dimmer
    for value in range(101, 111):
        slider.value = value
    quick = page.next_frame()
    assert quick["ids"] == [3] and quick["files"][0].startswith(b"\xff\xd8")
    assert (page.view.canvas.frame.pictures[""] == 110).all()
    [last] = page.pull(4) or [page.next_frame()]
    assert last["next_in"] is None and last["files"][0].startswith(b"\x89PNG")


def test_nothing_is_painted_until_the_last_frame_was_shown(dimmer):
    slider, page = dimmer
    slider.value = 101
    page.next_frame()
    slider.value = 102
    assert page.wait() == [] and (page.view.canvas.frame.pictures[""] == 101).all()
    assert len(page.pull(4)) == 1 and (page.view.canvas.frame.pictures[""] == 102).all()


def test_a_view_that_takes_its_pull_back_leaves_the_others_waiting(dimmer):
    slider, page = dimmer
    page.pull(8, view=1)
    page.pull(None, view=0)
    slider.value = 101
    assert page.next_frame()["ids"] == [8]


def test_only_the_view_that_asks_saves_the_picture(dimmer):
    [frame] = dimmer[1].pull(8, {"type": "save"}, view=1)
    assert (frame["ids"], frame["save_for"], len(frame["files"])) == ([3, 8], 1, 2)


def test_a_control_outlives_the_page_that_was_waiting(dimmer):
    slider, page = dimmer
    page.loop.close()
    slider.value = 101
    page.loop = asyncio.new_event_loop()
    assert len(page.pull(1, view=1, urgent=True)) == 1


def test_samples_gather_between_frames(open_page, monkeypatch):
    monkeypatch.setattr(canvas, "INTERVAL", 1000)
    page = open_page(live(load_scene("three_spheres"), samples=15, **SMALL))
    page.pull(1, urgent=True)
    assert page.pull(2) == [] and page.next_frame()["status"] == "15 samples"


def test_one_move_may_follow_a_frame_that_only_added_samples(open_page):
    slider = ipywidgets.IntSlider(100, max=255)
    page = open_page(live(load_scene("three_spheres"), controls={LEVEL: slider}, **SMALL))
    page.pull(1, urgent=True)
    assert page.pull(2, urgent=True)[0]["next_in"] == 0
    slider.value = 101
    assert page.next_frame()["ids"] == []
    slider.value = 102
    assert page.wait() == []


@pytest.mark.parametrize("drag", [False, True])
def test_a_move_cuts_a_refining_step_short(open_page, monkeypatch, drag):
    slider, stepping = ipywidgets.IntSlider(100, max=255), threading.Event()
    page = open_page(live(load_scene("three_spheres"), controls={LEVEL: slider}, **SMALL))
    page.pull(1, urgent=True)
    add_samples, ended = progressive._add_samples, []

    def endless(film, samples, progress):
        monkeypatch.setattr(progressive, "_add_samples", add_samples)
        stepping.set()
        for _ in range(3000):
            progress(1)
            threading.Event().wait(0.01)
        ended.append(film)

    monkeypatch.setattr(progressive, "_add_samples", endless)
    page.pull(2)
    while not stepping.is_set():
        page.wait()
    if drag:
        page.pull(3, {"type": "drag", "dx": 0.1, "dy": 0})
    else:
        slider.value = 101
        page.wait()
    assert not ended and not page.view.canvas.frame.failed and page.view.render.samples


def test_an_interrupt_during_a_step_is_answered_and_loses_no_samples(open_page, monkeypatch):
    scene = load_scene("three_spheres")
    page = open_page(view := live(scene, samples=8, **SMALL))
    view.canvas.advance()

    def half_done(film, samples, progress):
        film.total += 1
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(progressive, "_add_samples", half_done)
        [frame] = page.pull(7, urgent=True)
    assert frame["ids"] == [7] and frame["notice"].startswith("Interrupted")
    view.canvas.advance({"type": "save"})
    while view.canvas.advance().next_in is not None:
        pass
    assert np.array_equal(view.image().pixels, render(scene, samples=8, **SMALL).pixels)


def test_a_slow_step_says_that_it_is_working(dimmer, monkeypatch):
    slider, page = dimmer
    add_samples = progressive._add_samples

    def slow(*arguments):
        for _ in range(3000):
            threading.Event().wait(0 if page.waits else 0.01)
        add_samples(*arguments)

    page.waits.clear()
    monkeypatch.setattr(canvas, "PATIENCE", 0.01)
    monkeypatch.setattr(progressive, "_add_samples", slow)
    slider.value = 101
    assert page.next_frame()["ids"] == [3] and page.waits[0]["waiting"].startswith("Working")
