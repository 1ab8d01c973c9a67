"""A live view's controls, each bound to a Knob or to an argument of the scene's function."""

import inspect
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import ipywidgets
from IPython.core.getipython import get_ipython
from traitlets import TraitError

from rtedu import Knob
from rtedu.engine.language import tr
from rtedu.usercode.walk import Global
from rtedu.widgets.controls import to_hex, value_of
from rtedu.widgets.redefinition import reached

Controls = Mapping[Any, Any]  # a Knob, or the name of an argument -> an ipywidgets control

# Where each bound knob has been found. A knob that a cell puts in such a place succeeds it.
_routes: WeakKeyDictionary[Knob, set[Hashable]] = WeakKeyDictionary()
_last_set: WeakKeyDictionary[Knob, Any] = WeakKeyDictionary()  # by a control


def _check(scene: Any, controls: Controls) -> None:
    if not isinstance(controls, Mapping):
        raise TypeError(tr('controls must be a dict, like {knob: slider} or {"radius": slider}'))
    for key, control in controls.items():
        if not isinstance(key, Knob | str):
            raise TypeError(
                tr("a key of controls must be a Knob or a name, not {key!r:.60}", key=key)
            )
        if not (isinstance(control, ipywidgets.Widget) and control.has_trait("value")):
            raise TypeError(
                tr(
                    "controls[{key!r}] must be an ipywidgets control, not {control!r:.60}",
                    key=key,
                    control=control,
                )
            )
    names = {key: None for key in controls if isinstance(key, str)}
    if callable(scene):
        try:
            inspect.signature(scene).bind(**names)
        except TypeError as error:
            raise TypeError(
                tr("the controls do not fit the scene's function: {error}", error=error)
            ) from None
    elif names:
        name = next(iter(names))
        raise TypeError(
            tr("to control {name!r}, give a function of `{name}` that returns a Scene", name=name)
        )


class Bindings:
    """`scene` is a Scene or the function that makes one."""

    def __init__(self, scene: Any, controls: Controls) -> None:
        _check(scene, controls)
        self._named = {key: each for key, each in controls.items() if isinstance(key, str)}
        self._given = {key: each for key, each in controls.items() if isinstance(key, Knob)}
        self._knobs = dict(self._given)  # and their successors
        self._ever_read: set[Knob] = set()
        self.notices: list[str] = []
        for name, control in self._named.items():
            if getattr(control, "description", None) == "":
                control.description = name

    def arguments(self) -> dict[str, Any]:
        return {name: value_of(control) for name, control in self._named.items()}

    def set_knobs(self, force: bool = False) -> None:
        """A value that code has given a knob moves its control first, unless `force` is set."""
        for knob, control in self._knobs.items():
            if not force and _last_set.pop(knob, knob.value) is not knob.value:
                is_color = isinstance(control, ipywidgets.ColorPicker)
                with suppress(TraitError):  # which a list raises for a value that it lacks
                    control.value = to_hex(knob.value) if is_color else knob.value
            knob.value = value_of(control)
            _last_set[knob] = knob.value

    def follow(self, watched: Any) -> None:
        """Bind each control also to whatever knob `watched` now reads in the place of its own."""
        if not self._given:
            return
        read = {route: value for route, value in reached(watched) if isinstance(value, Knob)}
        names = getattr(get_ipython(), "user_ns", {})
        places = read | {Global(id(names), (name,)): value for name, value in list(names.items())}
        self._knobs, self.notices = dict(self._given), []
        for knob, control in self._given.items():
            routes = _routes.setdefault(knob, set())
            heirs = {knob} | {read[route] for route in routes & read.keys()} - self._given.keys()
            routes |= {route for route, value in places.items() if any(value is k for k in heirs)}
            self._knobs |= dict.fromkeys(heirs, control)
            if not heirs.isdisjoint(read.values()):
                self._ever_read.add(knob)
            elif knob in self._ever_read:
                self.notices.append(
                    tr(
                        "The code no longer reads the knob of the control {name!r}. To bind "
                        "another knob, change `controls` and run this cell again.",
                        name=getattr(control, "description", ""),
                    )
                )
