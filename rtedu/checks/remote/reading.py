"""Read what `plain` wrote. It may be anything, so nothing in it is imported, unpickled or run."""

import base64
from typing import Any

import numpy as np

from rtedu.checks.remote import handles
from rtedu.checks.remote.lending import Loans
from rtedu.checks.remote.plain import (
    COLLECTIONS,
    NUMERIC,
    RECORDS,
    SCENERY,
    TRACERS,
    is_input,
    is_scenery,
)
from rtedu.materials import Material
from rtedu.vector import Vec3


class Reader:
    """In the judge. `loans` has what was sent to the answers' process."""

    def __init__(self, link: Any, loans: Loans) -> None:
        self.link, self.loans = link, loans
        self.known: dict[int, Any] = {}  # what stands for each of that process's objects

    def read(self, data: Any) -> Any:
        """Raises some Exception if `data` is malformed."""
        if type(data) is not list:
            if type(data) is dict:
                raise ValueError(data)
            return data
        match data:
            case ["Vec3", x, y, z]:
                return Vec3(x, y, z)
            case ["lent", int(number)]:
                if is_input(value := self.loans.lent[number]) or id(value) in self.loans.callable:
                    return value
            case ["known", int(number)]:
                return self.known[number]
            case [str(kind), *items] if kind in COLLECTIONS:
                return COLLECTIONS[kind](map(self.read, items))
            case ["dict", *items]:
                items = list(map(self.read, items))
                return dict(zip(items[::2], items[1::2], strict=True))
            case ["handle", int(number), str(name), list(bases), bool(calls), dict(fields)]:
                made = handles.handle(self.link, name, bases, calls)
                self.link.remember(made, {k: v for k, v in fields.items() if type(v) is float})
                return self._keep(number, made)
            case ["error", int(number), str(name), list(bases), str(text)]:
                return self._keep(number, handles.error(name, bases, text))
            case ["array", str(dtype), list(shape), str(contents), is_scalar] if (
                len(dtype) <= 4 and np.dtype(dtype).kind in NUMERIC
            ):
                array = np.frombuffer(base64.b64decode(contents), dtype).reshape(shape).copy()
                return array[()] if is_scalar else array
            case ["record", str(name), fields]:
                return RECORDS[name](**self.read(fields))
            case ["scenery", str(name), fields, int(number)]:
                if is_scenery(tuple((fields := self.read(fields)).values())):
                    return self._keep(number, SCENERY[name](**fields))
            case ["Material", int(number)]:
                return Material(number)
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["bytes", str(contents)]:
                return base64.b64decode(contents)
            case ["tracer", str(name)]:
                return TRACERS[name]
            case ["..."]:
                return ...
        raise ValueError(data[:1])

    def _keep(self, number: int, made: Any) -> Any:
        if number < 0 or number in self.known:
            raise ValueError(number)
        self.known[number], self.loans.handles[id(made)] = made, number
        return made
