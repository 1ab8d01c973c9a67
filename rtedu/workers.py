"""How many threads a render uses."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rtedu.engine import validation

MAX_THREADS = 256


def cores() -> int:
    """How many cores this process may use, or what RTEDU_THREADS says."""
    if asked := os.environ.get("RTEDU_THREADS", "").strip():
        number = int(asked) if asked.isdecimal() else asked
        return validation.whole("RTEDU_THREADS", number, 1, MAX_THREADS)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_THREADS, *_quotas(Path("/")))


def _quotas(root: Path) -> Iterator[int]:
    """The cores that each control group around this process allows, as a container's does."""
    groups = [PurePosixPath("/")]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                groups += [PurePosixPath(path), *PurePosixPath(path).parents]
    for group in dict.fromkeys(groups):
        for mount, names in ("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            folder = root / "sys/fs/cgroup" / mount / group.relative_to("/")
            with suppress(OSError, ValueError):  # there is no such file, or it says "max"
                quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
                if quota > 0:
                    yield -(-quota // period)
