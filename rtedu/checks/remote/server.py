"""The answers' end of the pipe: do what the judge asks, and write back plain data.

The answer can change all of this, and so the judge relies on none of it for a mark.
"""

import io
import json
import math
import os
import pickle
import sys
import threading
from typing import Any, BinaryIO

from rtedu.checks.remote import changes, frames
from rtedu.checks.remote.plain import Writer, is_input
from rtedu.usercode.deadline import stopwatch, time_limit

HEADROOM = 200  # frames, so that an endless recursion does not overflow in the middle of a message
POLL = 0.1  # seconds before the watcher first looks at the time
_dumps = json.JSONEncoder(separators=(",", ":")).encode
_servers: list["Server"] = []


class _Overdue(BaseException):
    """The time is up, as a callback has found."""


class Borrowed:
    """A function or an object that has stayed in the judge."""

    def __init__(self, name: str, is_open: bool) -> None:
        self.__name__, self._is_open = name, is_open

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        return _servers[-1].ask(("call", self, args, options))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not self._is_open:
            raise AttributeError(name)
        return _servers[-1].ask(("attribute", self, name))


class Server:
    def __init__(self, inbox: BinaryIO, outbox: BinaryIO) -> None:
        self.inbox, self.outbox, self.writer = inbox, outbox, Writer()
        self.lent: list[Any] = []
        self._pid, self._lock = os.getpid(), threading.RLock()
        self._clock, self._allowed = stopwatch(), math.inf  # for the request that is being served
        self._in_answer = False  # an alarm in the middle of a message would lose that message
        self._is_watched = False
        self._profile: Any = None  # that of the answer which is waiting for a callback
        _servers.append(self)

    def serve(self) -> Any:
        """Until the judge answers a callback, which gives its result; or else for good."""
        while True:
            kind, *message = self._receive()
            if kind != "request":
                return kind, *message
            if message[3] and not self._is_watched:
                # One watcher serves all requests, since a thread takes longer than most of them.
                # It starts late because a process can be confined only while it has one thread.
                self._is_watched = True
                with time_limit(POLL, lambda: POLL * (self._in_answer and self._is_late())):
                    self._send(self._obey(*message))
                    return self.serve()
            self._send(self._obey(*message))

    def _is_late(self) -> bool:
        return self._clock() > self._allowed

    def ask(self, question: tuple[Any, ...]) -> Any:
        limit, profile, in_answer = sys.getrecursionlimit(), sys.getprofile(), self._in_answer
        if self._is_late():
            raise _Overdue
        sys.setprofile(None)
        sys.setrecursionlimit(limit + HEADROOM)
        try:
            with self._lock:
                self._in_answer, self._profile = False, profile
                self._send(["callback", self.writer.write(question)])
                kind, value = self.serve()
        finally:
            self._in_answer, self._profile = in_answer, None
            sys.setrecursionlimit(limit)
            sys.setprofile(profile)
        if kind == "overdue":
            raise _Overdue
        if kind == "raised":
            raise value
        return value

    def _obey(
        self,
        function: Any,
        args: tuple[Any, ...],
        options: dict[str, Any],
        seconds: float | None,
        watch: Any,
        followed: dict[int, dict[str, Any] | None],
    ) -> list[Any]:
        """`followed` has the places of the arguments that may change, with their attributes."""
        before = {}
        for place, attributes in followed.items():
            vars(args[place]).update(attributes) if attributes else None
            before[place] = changes.state(args[place], attributes is not None)
        outer, clock = (self._clock, self._allowed, self._profile), stopwatch()
        self._clock, self._allowed = clock, seconds or math.inf
        try:
            try:
                self._in_answer = True
                sys.setprofile(self._profile) if self._profile else None
                kind, value = "returned", (watch.call if watch else _call)(function, args, options)
            finally:
                self._in_answer = False
                sys.setprofile(None) if outer[2] else None
        except BaseException as error:
            kind, value = "raised", error
            if isinstance(error, _Overdue) or (
                self._is_late() and not isinstance(error, Exception)
            ):
                kind, value = "overdue", TimeoutError().with_traceback(error.__traceback__)
        self._clock, self._allowed, self._profile = outer
        found = ((place, changes.difference(args[place], old)) for place, old in before.items())
        changed = {place: state for place, state in found if state}
        return [kind, self.writer.write((value, changed)), clock(), watch and watch.borrowed]

    def _send(self, message: list[Any]) -> None:
        if os.getpid() != self._pid:  # the answer has forked
            os._exit(0)
        frames.send(self.outbox, _dumps(message).encode())

    def _receive(self) -> Any:
        unpickler = _Unpickler(io.BytesIO(frames.receive(self.inbox, math.inf)))
        unpickler.server = self
        message = unpickler.load()
        for value in unpickler.load():
            if type(value) is Borrowed or is_input(value):
                self.writer.lent[id(value)] = len(self.lent)
            self.lent.append(value)
        return message


class _Unpickler(pickle.Unpickler):
    server: Server

    def persistent_load(self, number: int) -> Any:
        return self.server.lent[number] if number >= 0 else self.server.writer.own[~number]


def _call(function: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return function(*args, **options)
