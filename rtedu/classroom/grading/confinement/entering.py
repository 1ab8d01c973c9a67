"""Confine this process for good, with all that it starts."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from rtedu.classroom.grading.confinement.libraries import hidden, libraries, loose_packages
from rtedu.engine.language import tr

MAX_WRITTEN_MB = 200  # for one file


def limit_writes() -> None:
    sys.dont_write_bytecode = True
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_WRITTEN_MB * 10**6,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def confine(folder: Path) -> list[Path]:
    """From now on it can write only in `folder`. Returns what else it can read."""
    if sys.platform == "linux":
        from rtedu.classroom.grading.confinement import linux as system
    elif sys.platform == "darwin":
        from rtedu.classroom.grading.confinement import macos as system
    else:
        sys.exit(tr("this system has no means of doing so"))
    readable = libraries()
    # A checkout cannot be listed any more, so its packages are found through links.
    (links := folder / "packages").mkdir()
    for package in loose_packages():
        with suppress(FileExistsError):
            (links / package.name).symlink_to(package)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(links), os.getenv("PYTHONPATH")]))
    sys.path.append(str(links))
    system.confine(folder, readable, hidden())
    return readable
