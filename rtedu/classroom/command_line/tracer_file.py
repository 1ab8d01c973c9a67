"""Find a tracer by its name: one of the library's, or a learner's own as `file.py:name`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from rtedu.engine.errors import learners_line, summary
from rtedu.engine.language import tr
from rtedu.tracers import BY_NAME, Tracer


def load_tracer(name: str) -> Tracer:
    """Before the colon is a file or a module. After it may be dots, as in `world.trace`."""
    if name in BY_NAME:
        return BY_NAME[name]
    source, attributes = (name, "") if name.lower().endswith(".py") else name.rpartition(":")[::2]
    if not source:
        raise ValueError(
            tr(
                "--tracer must be file.py:name, or one of {by_name}: {name!r}",
                by_name=", ".join(BY_NAME),
                name=name,
            )
        )
    value: Any = (module := _import(source))
    try:
        for attribute in attributes.split("."):
            value = getattr(value, attribute)
    except AttributeError:
        functions = [
            key
            for key, each in vars(module).items()
            if isinstance(each, FunctionType) and each.__module__ == module.__name__
        ]
        listed = ", ".join(functions) or tr("none")
        if attributes:
            raise ValueError(
                tr(
                    "{source} has no {attributes!r}. Its functions: {listed}",
                    source=source,
                    attributes=attributes,
                    listed=listed,
                )
            ) from None
        raise ValueError(
            tr(
                "name the tracer, as in {source}:name. Its functions: {listed}",
                source=source,
                listed=listed,
            )
        ) from None
    if not callable(value):
        raise ValueError(
            tr(
                "{name} is of type {kind}, and a tracer is a function",
                name=name,
                kind=type(value).__name__,
            )
        )
    return value


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Turn an error that passed through the learner's code into a ValueError with their line."""
    try:
        yield
    except SyntaxError as error:
        raise ValueError(
            tr(
                "{filename}, line {lineno}: {error}",
                filename=error.filename,
                lineno=error.lineno,
                error=summary(error),
            )
        ) from None
    except SystemExit:
        raise ValueError(
            tr(
                '{source} ends the program. Put its main part under: if __name__ == "__main__":',
                source=source,
            )
        ) from None
    except Exception as error:
        if line := learners_line(error):
            raise ValueError(
                tr(
                    "{source} fails at {line}\n{error}",
                    source=source,
                    line=line,
                    error=summary(error),
                )
            ) from None
        if isinstance(error, ValueError):  # a setting's fault, and not the tracer's
            raise
        raise ValueError(f"{source}: {summary(error)}") from None


def _import(source: str) -> ModuleType:
    """As `python` would run it: its neighbours can be imported, also while it renders."""
    path = Path(source).expanduser().absolute()
    if path.suffix.lower() == ".ipynb":
        raise ValueError(
            tr("{source} is a notebook. Copy the tracer into a .py file", source=source)
        )
    if path.suffix.lower() != ".py" and all(map(str.isidentifier, source.split("."))):
        sys.path.insert(0, str(Path.cwd()))
        with blaming(source):
            return import_module(source)
    if path.suffix != ".py" or not path.is_file():
        raise FileNotFoundError(tr("{source}: there is no such .py file", source=source))
    names, top = [path.stem], path.parent
    while (top / "__init__.py").is_file() and top.name.isidentifier():  # for relative imports
        names, top = [top.name, *names], top.parent
    sys.path[:0] = dict.fromkeys([str(path.parent), str(top)])
    name = ".".join(names)
    if name in sys.modules or "." in path.stem:  # such as a learner's own random.py
        name = "rtedu_tracer_file"
    spec: Any = spec_from_file_location(name, path)
    sys.modules[name] = module = module_from_spec(spec)
    with blaming(source):
        spec.loader.exec_module(module)
    return module
