"""One notebook to grade, and what came of it. Both are plain data, fit to go to another machine."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from rtedu.engine.errors import summary


@dataclass(frozen=True)
class Settings:
    """What is the same for a whole class."""

    seed: int
    timeout: float = 10  # seconds for one statement, or for one step of a check
    memory: int = 2000  # MB for a kernel and its children
    grace: float = 40  # more seconds for work that is not the student's: imports, compiling
    pictures: bool = True
    extras: dict[str, str] = field(default_factory=dict)  # a lecturer's modules: file name, source


@dataclass(frozen=True)
class Job:
    exercises: list[str]
    cells: list[str]
    files: dict[tuple[str, ...], bytes]  # by the parts of their paths, from the notebook's folder
    settings: Settings
    untouched: list[str] = field(default_factory=list)  # exercises that are as they were handed out


@dataclass
class Outcome:
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)  # a Result's fields, by id
    scenes: dict[str, str] = field(default_factory=dict)  # a JPEG in base64, by exercise id
    stopped: dict[str, str] = field(default_factory=dict)  # the cause, by step
    missing: set[str] = field(default_factory=set)  # scene files that were not handed in
    error: str = ""  # the first, among the notebook's statements
    failure: str = ""  # why grading could not be finished


def load_extras(extras: dict[str, str]) -> None:
    """Run a lecturer's modules, which register their exercises."""
    for file, source in extras.items():
        module = ModuleType(Path(file).stem)
        sys.modules.setdefault(module.__name__, module)
        try:
            exec(compile(source, file, "exec"), vars(module))
        except Exception as error:
            raise ValueError(f"{file}: {summary(error)}") from None
