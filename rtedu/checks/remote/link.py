"""The judge's end of the pipe. Whatever comes through it is data, and may be false."""

import json
import math
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from types import MethodType
from typing import Any, BinaryIO

from rtedu.checks.exercise import Wrong
from rtedu.checks.remote import beside, changes, frames
from rtedu.checks.remote.beside import is_remote
from rtedu.checks.remote.lending import Loans
from rtedu.checks.remote.reading import Reader

SLOWEST = 10  # time that the other process does not own up to still counts for a tenth


class Lost(BaseException):
    """The other process has ended, or has said what makes no sense. No test can go on."""


class _Overdue(BaseException):
    """A timed block has run out. Its argument is a TimeoutError."""


class Link:
    """`expect` is told before each wait how many seconds the other process may take, or None for
    work that has no limit of its own; and afterwards infinity. `secrets` are as for `Loans`."""

    def __init__(
        self,
        inbox: BinaryIO,
        outbox: BinaryIO,
        secrets: Collection[int],
        expect: Callable[[float | None], None],
    ) -> None:
        self.inbox, self.outbox, self.expect = inbox, outbox, expect
        self.loans = Loans(secrets)
        self.reader = Reader(self, self.loans)
        self.watch: Any = None  # while the answer is being called, the handle of its `Watch`
        self.borrowed = ""  # the library's function that this watch has seen called
        self._is_lost = False
        self._deadline, self._offset, self._depth = math.inf, 0.0, 0
        self._attributes: dict[tuple[int, str], Any] = {}  # which hold until the answer runs again
        self._methods: dict[tuple[int, str], Any] = {}
        self._undo: dict[int, tuple[Any, changes.State]] = {}

    @contextmanager
    def in_use(self) -> Iterator["Link"]:
        """Afterwards the checks' inputs are as they were, whatever the answers did to them."""
        outer, beside.link = beside.link, self
        try:
            yield self
        finally:
            beside.link = outer
            for value, state in self._undo.values():
                changes.restore(value, state)

    def clock(self) -> float:
        """Processor seconds, with the other process's in place of those spent on messages."""
        return time.process_time() + self._offset

    @contextmanager
    def timed(self, seconds: float, error: Callable[[Any], BaseException]) -> Iterator[None]:
        """Raise what `error` makes of a TimeoutError, if this block takes longer."""
        outer, self._deadline = self._deadline, min(self._deadline, self.clock() + seconds)
        try:
            try:
                yield
            finally:
                self._deadline = outer
        except _Overdue as overdue:
            raise error(overdue.args[0]) from None

    @staticmethod
    def callback(function: Callable[[], Any]) -> Callable[[], Any]:
        """What stays in the judge when it is sent, whatever `function` is made of."""
        held = [function]
        return lambda: held[0]()

    def remember(self, handle: Any, fields: dict[str, float]) -> None:
        self._attributes.update({(id(handle), name): fields[name] for name in fields})

    def attribute(self, handle: Any, name: str) -> Any:
        if (key := (id(handle), name)) in self._methods:
            return self._methods[key]
        if key not in self._attributes:
            kept, self._attributes = self._attributes, {}
            try:
                kept[key] = self.run(getattr, handle, name)
            finally:
                kept.update(self._attributes)
                self._attributes = kept
            if isinstance(kept[key], MethodType):
                self._methods[key] = kept[key]
        return self._attributes[key]

    def call(self, handle: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """What the call changes in its arguments is changed in the judge's own too."""
        followed = {
            place: vars(arg) if changes.has_attributes(arg) else None
            for place, arg in enumerate(args)
            if changes.can_change(arg)
        }
        return self._request(handle, args, options, followed, True, {})

    def run(self, function: Any, *args: Any, timed: bool = True, **how: Any) -> Any:
        """What a function of the library's gives in the other process. `how` is for `Loans`."""
        return self._request(function, args, {}, {}, timed, how)

    def _request(
        self, function: Any, args: Any, options: Any, followed: Any, timed: bool, how: Any
    ) -> Any:
        began, wall = self.clock(), time.monotonic()
        seconds = self._deadline - began if timed and self._deadline < math.inf else None
        if seconds is not None and seconds <= 0:
            raise _Overdue(TimeoutError())
        request = "request", function, args, options, seconds, self.watch, followed
        message = self.loans.pickled(request, **how)
        self._depth += 1
        if self._depth == 1:  # a callback does not start the time again
            self.expect(seconds)
        try:
            while (reply := self._exchange(message))[0] == "callback":
                message = self._answer(*reply[1])
        finally:
            self._depth -= 1
            if not self._depth:
                self.expect(math.inf)
        kind, (value, changed), spent = reply
        passed = time.monotonic() - wall
        self._offset += began + min(max(spent, passed / SLOWEST), passed) - self.clock()
        for place in changed.keys() & followed.keys():
            state = changes.state(args[place], followed[place] is not None)
            self._undo.setdefault(id(args[place]), (args[place], state))
            changes.restore(args[place], changed[place])
        if kind == "returned":
            return value
        raise _Overdue(value) if kind == "overdue" and seconds else value

    def _exchange(self, message: bytes) -> tuple[Any, ...]:
        if self._is_lost:
            raise Lost
        self._attributes, self._is_lost = {}, True  # until a whole reply has been read
        try:
            frames.send(self.outbox, message)
            reply, self._is_lost = frames.receive(self.inbox), False
            match json.loads(reply):
                case ["callback", question]:
                    kind, target, *rest = self.reader.read(question)
                    return "callback", (kind, target, rest)
                case ["returned" | "raised" | "overdue" as kind, data, float(spent), borrowed]:
                    value, changed = self.reader.read(data)
                    self.borrowed = str(borrowed or "")[:200]
                    is_error = issubclass(type(value), BaseException)
                    if type(changed) is dict and spent >= 0 and (kind == "returned" or is_error):
                        return kind, (value, changed), spent
        except Exception:
            pass
        self._is_lost = True
        raise Lost

    def _answer(self, kind: str, target: Any, rest: list[Any]) -> bytes:
        """The answer may call back only what it was given for that."""
        try:
            if kind == "call" and id(target) in self.loans.callable:
                return self.loans.pickled(("returned", target(*rest[0], **rest[1])))
            if kind == "attribute" and id(target) in self.loans.open and rest[0][0] != "_":
                return self.loans.pickled(("returned", getattr(target, rest[0])))
        except _Overdue:
            return self.loans.pickled(("overdue", None))
        except Exception as error:
            return self.loans.pickled(("raised", error if is_remote(error) else _bare(error)))
        raise Lost


def _bare(error: Exception) -> Exception:
    """Its class and its message, without what it holds of the judge's."""
    for kind in type(error).__mro__:
        if kind.__module__.partition(".")[0] in ("builtins", "rtedu") and kind is not Wrong:
            try:
                return kind(str(error))
            except TypeError:
                continue
    return Exception()
