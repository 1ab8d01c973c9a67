"""Run a notebook's statements one by one, and remember what its answers were defined as."""

import __future__

import ast
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from rtedu.checks import Exercise
from rtedu.classroom.grading import statements
from rtedu.classroom.grading.job import Job
from rtedu.classroom.grading.standins import Magics
from rtedu.engine.errors import is_library, summary

Values = dict[str, Any]
_STUB_NAMES = ("NotImplementedError",)  # all that an untouched stub mentions


class Replay:
    """`stopped` has the steps to leave out, with the cause. `begin` is told of each other one."""

    def __init__(
        self,
        job: Job,
        exercises: Sequence[Exercise],
        stopped: dict[str, str],
        begin: Callable[[str, float], None],
    ) -> None:
        self.settings, self.stopped, self.begin = job.settings, stopped, begin
        self.statements = list(statements.split(job.cells))
        self.ids = set(job.exercises)
        self.predictions = {exercise.id for exercise in exercises if exercise.is_prediction}
        self.functions = statements.called(self.statements) | (self.ids - self.predictions)
        self.watched = statements.read_by(self.ids, self.statements) - self.ids
        # A prediction may be read off a render, and then that render has to be real.
        self.measuring = statements.leading_to(self.predictions, self.statements)

        sys.modules["__main__"] = main = ModuleType("__main__")  # where pickle looks
        self.namespace, magics = vars(main), Magics(vars(main))
        self.namespace["get_ipython"] = lambda: magics
        self.definitions: Values = {}  # the last of each function and each prediction
        self.history: list[Values] = []  # the watched globals, after each statement
        self.defined_at: dict[str, int] = {}  # a function's place in the history
        self.errors: dict[int, str] = {}
        self.lacked_a_name: set[int] = set()
        self.index: int | None = None  # of the running statement
        self.flags = 0

    def run(self) -> None:
        needed = statements.leading_to(self.ids, self.statements)
        hurry = time.monotonic() + 3 * self.settings.timeout + self.settings.grace
        for index in range(len(self.statements)):
            # A notebook that keeps hanging is cut down to what its answers depend on.
            patient = len(self.stopped) < 2 and time.monotonic() < hurry
            if patient or index in needed or f"statement {index}" in self.stopped:
                self._execute(index)
        # With cells out of order, a name that was missing may be there by now.
        for _ in range(3):
            for index in sorted(self.lacked_a_name):
                later = enumerate(self.statements[index + 1 :], index + 1)
                binds = self.statements[index].binds
                if not any(binds & s.binds for i, s in later if i not in self.errors):
                    self._execute(index)
        self.index = None
        # A name that was used again for a number goes back to its function.
        self.namespace.update(self.definitions)

    def render_matters(self) -> bool:
        return self.index is None or self.index in self.measuring

    def _execute(self, index: int) -> None:
        self.index, statement, step = index, self.statements[index], f"statement {index}"
        self.errors.pop(index, None)
        self.lacked_a_name.discard(index)
        if step in self.stopped:
            self.errors[index] = f"It was left out, because {self.stopped[step]}."
            return
        may_load = statement.is_import or (index in self.measuring and "render" in statement.reads)
        self.begin(step, self.settings.timeout + self.settings.grace * may_load)
        before = {name: self.namespace.get(name) for name in self.functions}
        try:
            if isinstance(statement.node, SyntaxError):
                raise statement.node
            code = compile(ast.Module([statement.node], []), statement.file, "exec", self.flags)
            self.flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, self.namespace)
        except NotImplementedError:
            pass  # a stub is reported with its exercise
        except BaseException as error:
            self.errors[index] = summary(error)
            if isinstance(error, NameError):
                self.lacked_a_name.add(index)
        self._remember(statement, before)

    def _remember(self, statement: statements.Statement, before: Values) -> None:
        self.definitions |= self._values(self.predictions)
        for name, old in before.items():
            value = self.namespace.get(name)
            if value is old or not callable(value):
                continue
            # A later import does not take the place of the student's answer, but one by name
            # does take the place of a stub.
            last = self.definitions.get(name)
            stub = isinstance(last, FunctionType) and last.__code__.co_names == _STUB_NAMES
            answered = name in self.ids and _is_own(last) and not (stub and name in statement.binds)
            if not (answered and statement.is_import and not _is_own(value)):
                self.definitions[name], self.defined_at[name] = value, len(self.history)
        self.history.append(self._values(self.watched))

    def _values(self, names: set[str]) -> Values:
        return {name: self.namespace[name] for name in names if name in self.namespace}

    def earlier_globals(self, name: str) -> Iterator[Values]:
        """Each other state of the helpers and constants of function `name`, since it was defined.

        A notebook may use `f` or `offset` again further down, for something else.
        """
        reads, seen = statements.read_by([name], self.statements), {frozenset[Any]()}
        for state in self.history[self.defined_at[name] :] if name in self.defined_at else ():
            changed = {
                key: value
                for key, value in state.items()
                if key in reads and value is not self.namespace.get(key)
            }
            if (identity := frozenset((k, id(v)) for k, v in changed.items())) not in seen:
                seen.add(identity)
                yield changed

    def first_error(self, binding: str | None = None) -> str:
        """With its place; of all statements, or of those that were to define `binding`."""
        for index, error in sorted(self.errors.items()):
            if binding is None or binding in self.statements[index].binds:
                return f"{self.statements[index].place}\n{error}"
        return ""


def _is_own(value: Any) -> bool:
    """Whether `value` was written in the notebook, or in a module that came with it."""
    if isinstance(value, FunctionType):
        return not is_library(value.__code__.co_filename)
    return type(value).__module__ == "__main__" or isinstance(value, partial)
