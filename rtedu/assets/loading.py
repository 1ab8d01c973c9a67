"""Find a scene: a built-in one by its name, or else a file."""

from os import PathLike
from pathlib import Path

from rtedu.assets.scenes import MADE_BY_CODE
from rtedu.assets.staging import staged
from rtedu.engine.language import tr
from rtedu.files.model_reader import SUFFIXES
from rtedu.files.reading import SceneError
from rtedu.files.scene_reader import read_scene
from rtedu.scene import KINDS, Scene

BUILT_IN = Path(__file__).parent / "scene_files"


def scene_names() -> list[str]:
    """The names of the built-in scenes."""
    return sorted([*(path.stem for path in BUILT_IN.glob("*.toml")), *MADE_BY_CODE])


def load_scene(source: str | PathLike[str]) -> Scene:
    """Read a TOML file, a model's file, or a built-in scene by its name."""
    path = Path(source).expanduser()
    if path.suffix.lower() in SUFFIXES:
        return staged(source)
    if not path.is_file():
        if str(source) not in scene_names():
            names = ", ".join(scene_names())
            raise SceneError(
                tr(
                    "{source}: no such file, and the built-in scenes are {names}",
                    source=source,
                    names=names,
                )
            )
        if str(source) in MADE_BY_CODE:
            return MADE_BY_CODE[str(source)]()
        path = BUILT_IN / f"{source}.toml"
    try:
        return Scene(**read_scene(path, KINDS))
    except (ValueError, OSError) as error:
        raise SceneError(f"{source}: {error}") from None
