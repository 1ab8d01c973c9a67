"""The files of the meshes, pictures and models that a scene file names."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from rtedu.engine.assembly import Assembly
from rtedu.engine.language import tr
from rtedu.engine.writing import replacing
from rtedu.files.picture_writer import save_exr
from rtedu.files.reading import SceneError
from rtedu.files.texels import Levels, Texels, levels_from
from rtedu.files.triangles import Triangles, triangles_from

Stored = Triangles | Texels | Levels | Assembly


def file_for(data: Stored, home: Path, folder: Path) -> str:
    """The name, from `home`, of a file that holds `data`. If none does, it goes into `folder`."""
    path = data.path
    if isinstance(data, Assembly):
        if path is None or not path.is_file():
            raise SceneError(tr("the model {path} is no longer there: put it back", path=path))
        path = path.parent.resolve() / path.name
    elif path is None or not _holds(path, data):
        folder.mkdir(exist_ok=True)
        path = _write(data, folder).resolve()
    else:
        path = path.resolve()
    return relative(path, home.resolve())


def relative(path: Path, home: Path) -> str:
    return Path(os.path.relpath(path, home) if path.anchor == home.anchor else path).as_posix()


def _arrays(data: Triangles | Texels | Levels) -> list[np.ndarray]:
    if isinstance(data, Triangles):
        return [data.corners, data.uvs, data.normals]
    if isinstance(data, Levels):
        is_unused = data.levels.shape[2] in (2, 4) and not data.has_alpha
        return [data.levels[..., :-1] if is_unused else data.levels]
    return [data.pixels if data.alpha is None else np.dstack([data.pixels, data.alpha])]


def digest(data: Triangles | Texels | Levels) -> str:
    arrays = _arrays(data)
    hashed = hashlib.sha256(repr([array.shape for array in arrays]).encode())
    for array in arrays:
        hashed.update(array.tobytes())
    return hashed.hexdigest()[:10]


def _write(data: Triangles | Texels | Levels, folder: Path) -> Path:
    """Named after its contents, the file can never replace one that another scene needs."""
    name, pixels = digest(data), _arrays(data)[0]
    if isinstance(data, Triangles):
        data.save(path := folder / f"mesh-{name}.obj")
    elif pixels.dtype.kind == "f" and pixels.shape[2] == 3:
        save_exr(path := folder / f"picture-{name}.exr", pixels)
    elif pixels.dtype == np.uint8 and pixels.shape[2] > 2:
        with replacing(path := folder / f"picture-{name}.png") as file:
            PIL.Image.fromarray(pixels).save(file, "png")
    else:
        with replacing(path := folder / f"picture-{name}.npy") as file:
            np.save(file, pixels)
    return path


def _holds(path: Path, data: Triangles | Texels | Levels) -> bool:
    """The file may have been changed or removed since it was read."""
    readers: dict[type, Any] = {Triangles: triangles_from, Levels: levels_from}
    try:
        return data == readers.get(type(data), Texels)(path)
    except SceneError:
        return False
