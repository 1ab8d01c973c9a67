"""One tracer for each stage of the course. Each is plain Python, written as a learner would."""

from collections.abc import Callable
from typing import Any

from rtedu.tracers.diffuse_tracer import diffuse
from rtedu.tracers.direct_tracer import direct
from rtedu.tracers.first_path_tracer import first_path
from rtedu.tracers.flat_tracer import flat
from rtedu.tracers.mirror_tracer import mirror
from rtedu.tracers.mis_tracer import mis_path
from rtedu.tracers.normal_tracer import normals
from rtedu.tracers.path_tracer import path
from rtedu.tracers.uniform_path_tracer import uniform_path
from rtedu.tracers.whitted_tracer import whitted

# f(scene, ray, rng, depth=0) -> Vec3
Tracer = Callable[..., Any]

BY_NAME: dict[str, Tracer] = {
    tracer.__name__: tracer
    for tracer in (
        normals, flat, diffuse, mirror, first_path, uniform_path, whitted, direct, mis_path, path
    )
}  # fmt: skip

__all__ = [
    "diffuse", "direct", "first_path", "flat", "mirror", "mis_path", "normals", "path",
    "uniform_path", "whitted",
]  # fmt: skip
