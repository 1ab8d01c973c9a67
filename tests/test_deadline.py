"""A time limit stops any loop, and nothing of it is left once its block is over."""

import sys
import threading
import time
from contextlib import suppress

import pytest

from rtedu.usercode.deadline import time_limit


def watchers():
    return [thread for thread in threading.enumerate() if "_watch" in repr(vars(thread))]


def assert_left_alone():
    """An alarm would be raised in here, since a watcher repeats it every 0.2 s."""
    for watcher in watchers():
        watcher.join(30)
    assert watchers() == []


def test_a_loop_is_stopped_at_its_line_even_if_it_swallows_an_alarm():
    def stubborn():
        with suppress(BaseException):
            while True:
                time.sleep(0.001)
        while True:
            with suppress(Exception):
                time.sleep(0.001)

    with pytest.raises(TimeoutError, match="after 0.01 s") as raised, time_limit(0.01):
        assert len(watchers()) <= 1
        stubborn()
    assert "stubborn" in [entry.name for entry in raised.traceback]
    assert_left_alone()


def test_an_outer_limit_passes_through_an_inner_one():
    with pytest.raises(TimeoutError, match="after 0.01 s"), time_limit(0.01), time_limit(600):
        while True:
            time.sleep(0.001)
    assert_left_alone()


def test_an_alarm_that_arrives_as_the_block_is_left_is_a_timeout():
    """Python takes no alarm between a slow operator and the first instruction of `__exit__`."""
    gate = threading.Lock()
    gate.acquire()

    class Slow:
        __pos__ = gate.acquire  # waits with no Python frame, as a NumPy operator does

    limit, slow = time_limit(0.01), Slow()

    def open_once_raised():
        while not (limit._in_flight or done.is_set()):
            time.sleep(0.01)
        time.sleep(0.05)
        gate.release()

    done = threading.Event()
    threading.Thread(target=open_once_raised).start()
    with pytest.raises(TimeoutError) as kept:  # which keeps the frames alive, as IPython does
        with limit:
            _ = +slow
    done.set()
    assert_left_alone()
    assert kept.value


def test_a_watcher_ends_though_an_interrupt_skips_the_blocks_exit():
    def interrupt(frame, event, argument):
        if event == "call" and frame.f_code.co_name == "_leave":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as kept:
        with time_limit(0.05, clock=lambda: 0):
            assert len(watchers()) == 1
            sys.setprofile(interrupt)
    assert_left_alone()
    assert kept.value


def test_blocks_that_end_just_as_their_time_does_raise_nothing_but_timeouts():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for turn in range(400):
            with suppress(TimeoutError), time_limit(1e-4):
                sum(1 for _ in range(20 * turn))
    finally:
        sys.setswitchinterval(usual)
    assert_left_alone()
