"""Write the call that takes one sample of a render again, so that it runs as pasted."""

import dis
import itertools
import sys
import traceback
from typing import Any

from rtedu import tracers
from rtedu.engine.errors import is_library
from rtedu.rendering.settings import RenderSettings

MOST_KEPT = 32

# The scenes and tracers of recent notices, where the learner has no name for them.
kept: dict[int, Any] = {}
_numbers = itertools.count(1)


def _names() -> dict[str, Any]:
    """What the next cell can name. In a script, what a line beside the render can."""
    main = vars(sys.modules["__main__"])
    frames = (frame for frame, _ in traceback.walk_stack(None))
    own = [frame for frame in frames if not is_library(frame.f_code.co_filename)]
    names = dict(main if "get_ipython" in main or not own else own[0].f_globals | own[0].f_locals)
    for frame in own if "get_ipython" in main else ():
        # What a running loop sets will mean something else by the time that the cell ends.
        steps = itertools.dropwhile(lambda s: s.opname != "FOR_ITER", dis.Bytecode(frame.f_code))
        for step in steps:
            if step.opname == "STORE_NAME":
                names.pop(step.argval, None)
    return {name: value for name, value in names.items() if not name.startswith("_")}


def _spell(value: Any, names: dict[str, Any], imports: list[str]) -> str:
    """An expression for `value`. Adds to `imports` what that needs."""
    if hasattr(value, "__self__") and hasattr(value, "__func__"):
        return f"{_spell(value.__self__, names, imports)}.{value.__name__}"
    if holders := [name for name, held in names.items() if held is value]:
        own = getattr(value, "__name__", None)
        return own if own in holders else holders[0]
    if name := next((name for name, held in vars(tracers).items() if held is value), None):
        if names.get("tracers") is not tracers:
            imports.append("from rtedu import tracers")
        return f"tracers.{name}"
    number = next((number for number, held in kept.items() if held is value), 0) or next(_numbers)
    kept[number] = value
    if len(kept) > MOST_KEPT:
        del kept[min(kept)]
    imports.append("from rtedu.rendering import pasting")
    return f"pasting.kept[{number}]"


def trace_pixel_call(settings: RenderSettings, x: int, y: int, sample: int) -> str:
    """One line, with the imports that it needs."""
    names = _names()
    imported = getattr(names.get("trace_pixel"), "__module__", None) == "rtedu.renderer"
    imports = [] if imported else ["from rtedu import trace_pixel"]
    parts = [_spell(value, names, imports) for value in (settings.scene, settings.tracer)]
    parts += [str(x), str(y), f"width={settings.width}", f"height={settings.height}"]
    if settings.jitter:
        parts.append(f"sample={sample}")
    if settings.seed:
        parts.append(f"seed={settings.seed}")
    if settings.sobol:
        parts.append(f'sampler="{settings.sampler}"')
    return "; ".join([*dict.fromkeys(imports), f"trace_pixel({', '.join(parts)})"])
